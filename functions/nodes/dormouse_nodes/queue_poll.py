"""Signs a request with which a node waits on its queue, with no credentials of its own and no function running."""

import json

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest

from dormouse.nodes.protocol import QueuePoll
from dormouse.nodes.registry import QUEUE_POLL_SECONDS, Node
from dormouse.runtime import aws

WAIT_SECONDS = 20


def signed_for(node: Node) -> QueuePoll:
    """Returns a signed long poll of the node's queue.

    The signature covers the action and the queue, so it is good for nothing else.
    """
    sqs = aws.client("sqs").meta
    body = json.dumps({"QueueUrl": node.queue_url, "WaitTimeSeconds": WAIT_SECONDS, "MaxNumberOfMessages": 10})
    headers = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": "AmazonSQS.ReceiveMessage"}
    request = AWSRequest("POST", f"{sqs.endpoint_url}/", headers, body.encode())
    credentials = aws.session().get_credentials().get_frozen_credentials()
    SigV4Auth(credentials, "sqs", sqs.region_name).add_auth(request)
    return QueuePoll(url=request.url, headers=dict(request.headers), body=body, lasts=QUEUE_POLL_SECONDS)
