AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Dormouse, a personal AI assistant that lives in Telegram.

# `dormouse gen` writes each line that ends in "# gen:", and everything below the marker in Resources.

Parameters:
  BotToken:
    Type: String
    NoEcho: true
    Description: The token that @BotFather gave you.
  AnthropicApiKey:
    Type: String
    NoEcho: true
    Description: Your Anthropic API key, or "none".
  OwnerId:
    Type: String
    Default: ""
    AllowedPattern: "([1-9][0-9]{0,15})?"
    ConstraintDescription: must be a Telegram user's number, not a name, or empty
    Description: Your Telegram user id. Leave it empty to get a link that makes you the owner.
  Timezone:
    Type: String
    Default: ""
    Description: The default IANA time zone, such as Europe/Berlin.
  Model:
    Type: String
    Default: claude-sonnet-5-6
    MinLength: 1
  CheapModel:
    Type: String
    Default: claude-haiku-5-5
    MinLength: 1
    Description: The model for side jobs.
  ModelProvider:
    Type: String
    Default: anthropic
    AllowedValues: [anthropic, bedrock, claude-on-aws]
    Description: Who serves the models. Amazon Bedrock and Claude Platform on AWS need no key.
  AnthropicWorkspaceId:
    Type: String
    Default: ""
    AllowedPattern: "(wrkspc_[A-Za-z0-9]+)?"
    ConstraintDescription: must begin with wrkspc_, or be empty
    Description: Only for claude-on-aws.
  BedrockRegion:
    Type: String
    Default: ""
    AllowedPattern: "([a-z]{2,4}(-[a-z]+)+-[0-9]+)?"
    ConstraintDescription: must be a region, such as us-east-1, or empty
    Description: Only for bedrock. The region that is called. Empty for the stack's.
  FallbackModel:
    Type: String
    Default: ""
    Description: The model that answers while the usual one is down. Empty for none.
  FallbackProvider:
    Type: String
    Default: same
    AllowedValues: [same, anthropic, bedrock, claude-on-aws]
  DailyBudgetUsd:
    Type: Number
    Default: 5
    MinValue: 0
    MaxValue: 100000
    Description: The most to spend in a day on models, searches and speech. /budget overrides it.
  MonthlyBudgetUsd:
    Type: Number
    Default: 50
    MinValue: 0
    MaxValue: 100000
    Description: The same for a month.
  AnthropicBaseUrl:
    Type: String
    Default: https://api.anthropic.com
    AllowedPattern: "https?://.+"
    Description: Any server with the Messages API.
  TelegramApiUrl:
    Type: String
    Default: https://api.telegram.org
    AllowedPattern: "https?://.+"
    Description: Any Bot API server.
  AllowPrivateHosts:
    Type: String
    Default: ""
    MaxLength: 500
    AllowedPattern: '( *([\w.-]+|\[[0-9a-fA-F:.]+\]):[0-9]{1,5} *(,|$))* *'
    ConstraintDescription: must be host:port, or several with commas between them, or empty
    Description: Each host:port that the web and browser tools may reach although it is private.
  PeopleConcurrency:
    Type: Number
    Default: 3
    MinValue: 2
    MaxValue: 1000
    Description: Conversations answered at once, with a share kept for the owner. The default fits a new account's quota of 10 executions.
  JobConcurrency:
    Type: Number
    Default: 2
    MinValue: 2
    MaxValue: 1000
    Description: Background jobs run at once.
  MaxMemory:
    Type: Number
    Default: 3008
    AllowedValues: [512, 1024, 1536, 2048, 3008]
    Description: The most megabytes that a function gets. A new account may allow only 512.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: '([^@\s]+@[^@\s]+)?'
    ConstraintDescription: must be an email address, or empty
    Description: Where to write about dead letters and a stalled queue. You are told in Telegram in any case.
  SpeechToTextUrl:
    Type: String
    Default: ""
    AllowedPattern: '((?=.{1,200}$)https?://([A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]{1,63})*|\[[0-9a-fA-F:]{2,39}\])(:([0-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[A-Za-z0-9_.~%/-]*)?)?'
    ConstraintDescription: must be a URL such as https://api.openai.com/v1, of up to 200 characters and with no password or query, or empty
    Description: An OpenAI-compatible server that transcribes voice notes. Empty for Amazon Transcribe.
  SpeechToTextModel:
    Type: String
    Default: whisper-1
    AllowedPattern: "[!-~]([ -~]{0,98}[!-~])?"
    ConstraintDescription: must be a name of up to 100 ASCII characters
    Description: Only with SpeechToTextUrl.
  TextToSpeechUrl:
    Type: String
    Default: ""
    AllowedPattern: '((?=.{1,200}$)https?://([A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]{1,63})*|\[[0-9a-fA-F:]{2,39}\])(:([0-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[A-Za-z0-9_.~%/-]*)?)?'
    ConstraintDescription: must be a URL such as https://api.openai.com/v1, of up to 200 characters and with no password or query, or empty
    Description: An OpenAI-compatible server that speaks. Empty for Amazon Polly.
  TextToSpeechModel:
    Type: String
    Default: tts-1
    AllowedPattern: "[!-~]([ -~]{0,98}[!-~])?"
    ConstraintDescription: must be a name of up to 100 ASCII characters
    Description: Only with TextToSpeechUrl.
  TextToSpeechVoice:
    Type: String
    Default: alloy
    AllowedPattern: "[!-~]([ -~]{0,98}[!-~])?"
    ConstraintDescription: must be a name of up to 100 ASCII characters
    Description: Only with TextToSpeechUrl.
  MicrosoftClientId:
    Type: String
    Default: ""
    AllowedPattern: "([0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})?"
    ConstraintDescription: must be an Application (client) ID such as 00001111-aaaa-2222-bbbb-3333cccc4444, or empty
    Description: Only to connect Outlook.com and Microsoft 365 mail. The id of your own app in Microsoft Entra.

Conditions:
  UsesBedrock: !Or [!Equals [!Ref ModelProvider, bedrock], !Equals [!Ref FallbackProvider, bedrock]]
  UsesClaudeOnAws: !Or [!Equals [!Ref ModelProvider, claude-on-aws], !Equals [!Ref FallbackProvider, claude-on-aws]]
  MemoryAtMost512: !Equals [!Ref MaxMemory, "512"]
  MemoryAtMost1024: !Or [{Condition: MemoryAtMost512}, !Equals [!Ref MaxMemory, "1024"]]
  MemoryAtMost1536: !Or [{Condition: MemoryAtMost1024}, !Equals [!Ref MaxMemory, "1536"]]
  MemoryAtMost2048: !Or [{Condition: MemoryAtMost1536}, !Equals [!Ref MaxMemory, "2048"]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [x86_64]
    MemorySize: 512
    LoggingConfig:
      LogGroup: !Ref Logs
    Layers:
      - !Ref CoreLayer
    Environment:
      Variables:
        DORMOUSE_STACK: !Ref AWS::StackName
        DORMOUSE_BUCKET: !Ref Bucket
        DORMOUSE_TURNS_QUEUE: !Ref TurnsQueue
        DORMOUSE_JOBS_QUEUE: !Ref JobsQueue
        DORMOUSE_DEAD_LETTER_QUEUE: !Ref DeadLetterQueue
        DORMOUSE_CONFIG_TABLE: !Ref ConfigTable
        DORMOUSE_INBOX_TABLE: !Ref InboxTable
        DORMOUSE_JOURNAL_TABLE: !Ref JournalTable
        DORMOUSE_MESSAGES_TABLE: !Ref MessagesTable
        DORMOUSE_MEMORY_TABLE: !Ref MemoryTable
        DORMOUSE_LIBRARY_TABLE: !Ref LibraryTable
        DORMOUSE_APPROVALS_TABLE: !Ref ApprovalsTable
        DORMOUSE_REMINDERS_TABLE: !Ref RemindersTable
        DORMOUSE_AGENTS_TABLE: !Ref AgentsTable
        DORMOUSE_NODES_TABLE: !Ref NodesTable
        DORMOUSE_SPENDING_TABLE: !Ref SpendingTable
        DORMOUSE_SIGNINS_TABLE: !Ref SigninsTable
        DORMOUSE_HOUSEHOLD_TABLE: !Ref HouseholdTable
        DORMOUSE_DAILY_BUDGET_USD: !Ref DailyBudgetUsd
        DORMOUSE_MONTHLY_BUDGET_USD: !Ref MonthlyBudgetUsd
        DORMOUSE_OWNER_ID: !Ref OwnerId
        DORMOUSE_TIMEZONE: !Ref Timezone
        DORMOUSE_MODEL: !Ref Model
        DORMOUSE_CHEAP_MODEL: !Ref CheapModel
        DORMOUSE_MODEL_PROVIDER: !Ref ModelProvider
        DORMOUSE_ANTHROPIC_WORKSPACE: !Ref AnthropicWorkspaceId
        DORMOUSE_BEDROCK_REGION: !Ref BedrockRegion
        DORMOUSE_ALLOW_PRIVATE_HOSTS: !Ref AllowPrivateHosts
        DORMOUSE_STT_URL: !Ref SpeechToTextUrl
        DORMOUSE_STT_MODEL: !Ref SpeechToTextModel
        DORMOUSE_TTS_URL: !Ref TextToSpeechUrl
        DORMOUSE_TTS_MODEL: !Ref TextToSpeechModel
        DORMOUSE_TTS_VOICE: !Ref TextToSpeechVoice
        ANTHROPIC_BASE_URL: !Ref AnthropicBaseUrl
        TELEGRAM_API_URL: !Ref TelegramApiUrl
        # pydantic would read every installed package's metadata at each cold start.
        PYDANTIC_DISABLE_PLUGINS: __all__
        # Empty on AWS. `sam local` can override only what is declared.
        DORMOUSE_AWS_ENDPOINT: ""

Resources:
  # Data. It outlives the stack, unless the very first deployment fails.

  ConfigTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: id, AttributeType: S}
      KeySchema:
        - {AttributeName: id, KeyType: HASH}

  InboxTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: lane, AttributeType: S}
        - {AttributeName: id, AttributeType: S}
        - {AttributeName: waiting, AttributeType: S}
        - {AttributeName: watch, AttributeType: S}
        - {AttributeName: since, AttributeType: "N"}
      KeySchema:
        - {AttributeName: lane, KeyType: HASH}
        - {AttributeName: id, KeyType: RANGE}
      LocalSecondaryIndexes:
        - IndexName: waiting
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: lane, KeyType: HASH}
            - {AttributeName: waiting, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: watch
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: watch, KeyType: HASH}
            - {AttributeName: since, KeyType: RANGE}

  JournalTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: conversation, AttributeType: S}
        - {AttributeName: seq, AttributeType: "N"}
      KeySchema:
        - {AttributeName: conversation, KeyType: HASH}
        - {AttributeName: seq, KeyType: RANGE}

  MessagesTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: scope, AttributeType: "N"}
        - {AttributeName: key, AttributeType: S}
        - {AttributeName: written, AttributeType: "N"}
      KeySchema:
        - {AttributeName: scope, KeyType: HASH}
        - {AttributeName: key, KeyType: RANGE}
      LocalSecondaryIndexes:
        - IndexName: written
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: scope, KeyType: HASH}
            - {AttributeName: written, KeyType: RANGE}

  MemoryTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: scope, AttributeType: "N"}
        - {AttributeName: key, AttributeType: S}
        - {AttributeName: listed, AttributeType: S}
      KeySchema:
        - {AttributeName: scope, KeyType: HASH}
        - {AttributeName: key, KeyType: RANGE}
      LocalSecondaryIndexes:
        - IndexName: listed
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [v, version, about]}
          KeySchema:
            - {AttributeName: scope, KeyType: HASH}
            - {AttributeName: listed, KeyType: RANGE}

  LibraryTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: scope, AttributeType: "N"}
        - {AttributeName: key, AttributeType: S}
        - {AttributeName: listed, AttributeType: S}
      KeySchema:
        - {AttributeName: scope, KeyType: HASH}
        - {AttributeName: key, KeyType: RANGE}
      LocalSecondaryIndexes:
        - IndexName: listed
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [v, version, about]}
          KeySchema:
            - {AttributeName: scope, KeyType: HASH}
            - {AttributeName: listed, KeyType: RANGE}

  ApprovalsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: box, AttributeType: S}
        - {AttributeName: id, AttributeType: S}
        - {AttributeName: waiting, AttributeType: "N"}
      KeySchema:
        - {AttributeName: box, KeyType: HASH}
        - {AttributeName: id, KeyType: RANGE}
      LocalSecondaryIndexes:
        - IndexName: waiting
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: box, KeyType: HASH}
            - {AttributeName: waiting, KeyType: RANGE}

  RemindersTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: box, AttributeType: S}
        - {AttributeName: id, AttributeType: "N"}
        - {AttributeName: due, AttributeType: "N"}
      KeySchema:
        - {AttributeName: box, KeyType: HASH}
        - {AttributeName: id, KeyType: RANGE}
      LocalSecondaryIndexes:
        - IndexName: due
          Projection: {ProjectionType: ALL}
          KeySchema:
            - {AttributeName: box, KeyType: HASH}
            - {AttributeName: due, KeyType: RANGE}

  SpendingTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: period, AttributeType: S}
        - {AttributeName: key, AttributeType: S}
      KeySchema:
        - {AttributeName: period, KeyType: HASH}
        - {AttributeName: key, KeyType: RANGE}

  NodesTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: box, AttributeType: S}
        - {AttributeName: id, AttributeType: S}
      KeySchema:
        - {AttributeName: box, KeyType: HASH}
        - {AttributeName: id, KeyType: RANGE}

  AgentsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: chat, AttributeType: S}
        - {AttributeName: id, AttributeType: S}
      KeySchema:
        - {AttributeName: chat, KeyType: HASH}
        - {AttributeName: id, KeyType: RANGE}

  HouseholdTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: box, AttributeType: S}
        - {AttributeName: id, AttributeType: S}
      KeySchema:
        - {AttributeName: box, KeyType: HASH}
        - {AttributeName: id, KeyType: RANGE}

  SigninsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: server, AttributeType: S}
      KeySchema:
        - {AttributeName: server, KeyType: HASH}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - {Id: jobs, Prefix: "journal/job:", Status: Enabled, ExpirationInDays: 60}
          - {Id: results, Prefix: results/, Status: Enabled, ExpirationInDays: 7}
          - {Id: canvas, Prefix: canvas/, Status: Enabled, ExpirationInDays: 8}
          - {Id: browser, Prefix: browser/, Status: Enabled, ExpirationInDays: 30}
          - {Id: parts, Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 2}}

  # Queues. Visibility must outlast the agent's timeout; a live agent shortens it, so that a death is noticed soon.

  TurnsQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      SqsManagedSseEnabled: true
      VisibilityTimeout: 330
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 10}

  JobsQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      SqsManagedSseEnabled: true
      VisibilityTimeout: 330
      MessageRetentionPeriod: 1209600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 10}

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      SqsManagedSseEnabled: true
      VisibilityTimeout: 120
      MessageRetentionPeriod: 1209600

  # What every function has.

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  LogsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt Logs.Arn}

  # What an isolated function writes may be a stranger's text, so it has a group that the bot never reads.

  IsolatedLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  IsolatedLogsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt IsolatedLogs.Arn}

  # For the roles that may read the model's key, when the provider takes none.

  BedrockPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: UsesBedrock
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"]
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:inference-profile/*.anthropic.*
              - !Sub arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:application-inference-profile/*
              # A profile also needs its model wherever it may send the call: for a global one, in no region.
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/anthropic.*
              - !Sub arn:${AWS::Partition}:bedrock:::foundation-model/anthropic.*
          # Bedrock subscribes the account at a model's first call, as the caller. These actions take no resource.
          - Effect: Allow
            Action: ["aws-marketplace:Subscribe", "aws-marketplace:ViewSubscriptions"]
            Resource: "*"
            Condition: {StringEquals: {"aws:CalledViaLast": bedrock.amazonaws.com}}

  ClaudeOnAwsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: UsesClaudeOnAws
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["aws-external-anthropic:CreateInference"]
            Resource: !Sub arn:${AWS::Partition}:aws-external-anthropic:${AWS::Region}:${AWS::AccountId}:workspace/${AnthropicWorkspaceId}
          - {Effect: Allow, Action: ["sts:GetWebIdentityToken", "sts:TagGetWebIdentityToken"], Resource: "*"}

  # Alarms, for when the bot itself cannot tell its owner.

  Alarms:
    Type: AWS::SNS::Topic
    Condition: HasAlarmEmail
    Properties:
      Subscription: [{Protocol: email, Endpoint: !Ref AlarmEmail}]

  # The sweep may take a letter before SQS has counted it as waiting.
  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarmEmail
    Properties:
      AlarmDescription: !Sub A message could not be processed. Run `dormouse dead-letters list --stack ${AWS::StackName}`.
      Namespace: AWS/SQS
      MetricName: NumberOfMessagesReceived
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  UnsweptAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarmEmail
    Properties:
      AlarmDescription: !Sub A message could not be processed, and the sweep has not noticed. Run `dormouse doctor --stack ${AWS::StackName}`.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  StalledTurnsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarmEmail
    Properties:
      AlarmDescription: !Sub A chat has waited for 15 minutes. Run `dormouse doctor --stack ${AWS::StackName}`.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt TurnsQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  StalledJobsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarmEmail
    Properties:
      AlarmDescription: !Sub A job has waited for an hour. Run `dormouse doctor --stack ${AWS::StackName}`.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt JobsQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 3600
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  # The way in. Each route has an allowance of its own, and each request a second that a stranger can keep up costs
  # about $4 a month. So the rates are low, and the bursts cover real use.

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: {ThrottlingRateLimit: 0.01, ThrottlingBurstLimit: 20}
      RouteSettings:
        POST /telegram: {ThrottlingRateLimit: 0.5, ThrottlingBurstLimit: 300}
        POST /events/{source}: {ThrottlingRateLimit: 0.2, ThrottlingBurstLimit: 100}
        ANY /api/{proxy+}: {ThrottlingRateLimit: 0.2, ThrottlingBurstLimit: 300}
        POST /nodes/check-in: {ThrottlingRateLimit: 0.1, ThrottlingBurstLimit: 100}

  WebhookFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers}  # With bytecode.
    Properties:
      FunctionName: !Sub ${AWS::StackName}_webhook
      CodeUri: functions/webhook
      Handler: dormouse_webhook.handler.handler
      Role: !GetAtt WebhookRole.Arn
      Timeout: 25
      RecursiveLoop: Allow
      Events:
        Signed:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/events/{source}", PayloadFormatVersion: "2.0"}
        Telegram:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /telegram, PayloadFormatVersion: "2.0"}

  WebhookRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["held", "chat:*", "contact:*", "first-contact:*", "connecting:*", "spoke:*", "event:*"]
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["rate:*", "events:*"]
              - {Effect: Allow, Action: ["dynamodb:PutItem"], Resource: !GetAtt InboxTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn]}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_control
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/webhook-secret
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/events/*
              - {Effect: Allow, Action: ["s3:PutObject"], Resource: !Sub "${Bucket.Arn}/chats/*/events/*"}

  # Pages that the model wrote get an API, and so an origin, of their own.

  CanvasApi:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: {ThrottlingRateLimit: 0.02, ThrottlingBurstLimit: 30}

  CanvasFunction:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}_canvas
      CodeUri: functions/canvas
      Handler: dormouse_canvas.handler.handler
      Role: !GetAtt CanvasRole.Arn
      Timeout: 10
      Events:
        Page:
          Type: HttpApi
          Properties: {ApiId: !Ref CanvasApi, Method: GET, Path: "/{link}", PayloadFormatVersion: "2.0"}

  CanvasRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/canvas/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  # Turns.

  # In an upgrade, it must not call a tool's new function before that exists.
  AgentFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers}  # With bytecode.
    DependsOn: [ToolTtsFunction, ToolWebFetchFunction, ToolWebSearchFunction, ToolWorkspaceFunction]  # gen:last-tools
    Properties:
      FunctionName: !Sub ${AWS::StackName}_agent
      CodeUri: functions/agent_turn
      Handler: dormouse_agent.handler.handler
      Role: !GetAtt AgentRole.Arn
      Layers: [!Ref TelegramLayer, !Ref AnthropicLayer, !Ref SqliteLayer, !Ref TextLayer]
      Environment:
        Variables:
          DORMOUSE_PEOPLE_CONCURRENCY: !Ref PeopleConcurrency
          DORMOUSE_JOB_CONCURRENCY: !Ref JobConcurrency
          DORMOUSE_FALLBACK_MODEL: !Ref FallbackModel
          DORMOUSE_FALLBACK_PROVIDER: !Ref FallbackProvider
          DORMOUSE_CANVAS_URL: !GetAtt CanvasApi.ApiEndpoint
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 300
      RecursiveLoop: Allow
      Events:
        Turns:
          Type: SQS
          Properties:
            Queue: !GetAtt TurnsQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref PeopleConcurrency}
        Jobs:
          Type: SQS
          Properties:
            Queue: !GetAtt JobsQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref JobConcurrency}

  AgentRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref LogsPolicy
        - !If [UsesBedrock, !Ref BedrockPolicy, !Ref "AWS::NoValue"]
        - !If [UsesClaudeOnAws, !Ref ClaudeOnAwsPolicy, !Ref "AWS::NoValue"]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/mcp/*"}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt InboxTable.Arn
              - {Effect: Allow, Action: ["dynamodb:BatchWriteItem"], Resource: !GetAtt InboxTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${InboxTable.Arn}/index/waiting", !Sub "${InboxTable.Arn}/index/watch"]
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:PutItem"], Resource: !GetAtt JournalTable.Arn}
              - {Effect: Allow, Action: ["s3:DeleteObject"], Resource: !Sub "${Bucket.Arn}/journal/*/after-*"}
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: [!GetAtt LibraryTable.Arn, !GetAtt MemoryTable.Arn]}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt ApprovalsTable.Arn
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt SpendingTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:UpdateItem"], Resource: !GetAtt SpendingTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${MemoryTable.Arn}/index/listed", !Sub "${LibraryTable.Arn}/index/listed"]
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject"]
                Resource: [!Sub "${Bucket.Arn}/journal/*", !Sub "${Bucket.Arn}/results/*", !Sub "${Bucket.Arn}/chats/*"]
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
                Resource: !Sub ${Bucket.Arn}/workspaces/*
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/GIT*
              # For recall.
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MessagesTable.Arn}/index/written"}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt MemoryTable.Arn}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/history/*"}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/hooks/*"}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_hooks
              # What it lends to the functions that use the web or run Chromium.
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject"]
                Resource: [!Sub "${Bucket.Arn}/browser/*", !Sub "${Bucket.Arn}/canvas/*"]
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/PROXY_PASSWORD
              - {Effect: Allow, Action: ["transcribe:StartTranscriptionJob"], Resource: "*"}  # It takes no ARN.
              - Effect: Allow
                Action: ["transcribe:GetTranscriptionJob"]
                Resource: !Sub arn:${AWS::Partition}:transcribe:${AWS::Region}:${AWS::AccountId}:transcription-job/${AWS::StackName}_*
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/speech-to-text-key
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn]
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn]}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource:
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_tool_*
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_iso_*
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_vault
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_eraser
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/anthropic-key
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["s3:DeleteObject"], Resource: !Sub "${Bucket.Arn}/chats/*/checks/*"}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:UpdateItem"]
                Resource: !GetAtt AgentsTable.Arn

  # It gives the agent the secrets that one call may use, so that no tool needs a grant on them all.

  VaultFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_vault
      CodeUri: functions/vault
      Handler: dormouse_vault.handler.handler
      Role: !GetAtt VaultRole.Arn
      Timeout: 10

  VaultRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/*
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/mcp/*

  # It tries a login before it stores a mail or calendar account. It can write the password, and never read it back.

  AccountsFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_accounts
      CodeUri: functions/accounts
      Handler: dormouse_accounts.handler.handler
      Role: !GetAtt AccountsRole.Arn
      Layers: [!Ref MailLayer, !Ref CalendarLayer, !Ref HttpLayer, !Ref TelegramLayer]
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Environment:
        Variables:
          DORMOUSE_API_URL: !GetAtt Api.ApiEndpoint
          DORMOUSE_MICROSOFT_CLIENT_ID: !Ref MicrosoftClientId
      Timeout: 720  # A Microsoft sign-in waits 10 minutes for the person. A retry would send them another code.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 600}

  AccountsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["accounts:*", "connecting:*", "ticket:account-form:*"]
              - Effect: Allow
                Action: ["dynamodb:DeleteItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["ticket:account-form:*"]
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["rate:form:*"]
              # When its buttons appeared. The scope 0 is no chat's.
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt MessagesTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["0"]
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token
              - Effect: Allow
                Action: ["ssm:PutParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/accounts/*

  # Commands.

  ControlFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, ContextPath: layers}  # With bytecode.
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_control
      CodeUri: functions/control
      Handler: dormouse_control.handler.handler
      Role: !GetAtt ControlRole.Arn
      Layers: [!Ref TelegramLayer, !Ref TextLayer]
      Environment:
        Variables:
          DORMOUSE_API_URL: !GetAtt Api.ApiEndpoint
          DORMOUSE_LOG_GROUP: !Ref Logs
          DORMOUSE_ISOLATED_LOG_GROUP: !Ref IsolatedLogs  # The CLI takes its settings from here.
      Timeout: 45
      RecursiveLoop: Allow

  ControlRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource:
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_mcp_keeper
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_accounts
              - {Effect: Allow, Action: ["logs:FilterLogEvents"], Resource: !GetAtt Logs.Arn}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem", "dynamodb:PutItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:PutItem", "dynamodb:UpdateItem"], Resource: !GetAtt InboxTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:Query"], Resource: !GetAtt InboxTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${InboxTable.Arn}/index/waiting"}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: [!GetAtt JournalTable.Arn, !GetAtt SpendingTable.Arn]}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:UpdateItem"], Resource: !GetAtt ApprovalsTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${ApprovalsTable.Arn}/index/waiting"}
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - Effect: Allow
                Action: ["ssm:DeleteParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/*
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/accounts/*
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem", "dynamodb:Query"]
                Resource: !GetAtt MemoryTable.Arn
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MemoryTable.Arn}/index/listed"}
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn]}
              - Effect: Allow
                Action: ["sqs:GetQueueAttributes"]
                Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn, !GetAtt DeadLetterQueue.Arn]
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/claim-code
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt RemindersTable.Arn
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${RemindersTable.Arn}/index/due"}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders
              - Effect: Allow
                Action: ["ssm:DeleteParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/events/*
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:Query"]
                Resource: !GetAtt HouseholdTable.Arn
              # For /skills. An isolated function fetches and opens what is to be installed.
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:Query"]
                Resource: !GetAtt LibraryTable.Arn
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${LibraryTable.Arn}/index/listed"}
              - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/results/skills/*"}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_iso_dormouse_open_skill
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/PROXY_PASSWORD
              # For /retention, which counts what would go.
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MessagesTable.Arn}/index/written"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:DeleteItem"], Resource: !GetAtt NodesTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt AgentsTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt SpendingTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ApprovalsTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["forget"]
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_eraser
              # For /permissions. It gives no new power: this role writes the rules and the agent's inbox.
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_agent

  # Forgetting. It removes nothing without a tap, which only control can store.

  EraserFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_eraser
      CodeUri: functions/eraser
      Handler: dormouse_eraser.handler.handler
      Role: !GetAtt EraserRole.Arn
      Layers: [!Ref TelegramLayer]
      Environment:
        Variables:
          DORMOUSE_LOG_DAYS: !Ref LogRetentionDays
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 600
      RecursiveLoop: Allow

  EraserRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["person:*", "contact:*"]
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:UpdateItem"], Resource: !GetAtt ApprovalsTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:Scan", "dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt InboxTable.Arn
              - Effect: Allow
                Action: ["dynamodb:Scan", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt JournalTable.Arn
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:UpdateItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt MessagesTable.Arn
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MessagesTable.Arn}/index/written"}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt MemoryTable.Arn
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:UpdateItem"], Resource: !GetAtt LibraryTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt RemindersTable.Arn
              - Effect: Allow
                Action: ["dynamodb:Scan", "dynamodb:UpdateItem"]
                Resource: [!GetAtt AgentsTable.Arn, !GetAtt NodesTable.Arn, !GetAtt HouseholdTable.Arn]
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}
              - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/journal/*"}
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
                Resource: !Sub ${Bucket.Arn}/workspaces/*
              - Effect: Allow
                Action: ["s3:GetObject", "s3:DeleteObject"]
                Resource:
                  - !Sub ${Bucket.Arn}/chats/*
                  - !Sub ${Bucket.Arn}/results/*
                  - !Sub ${Bucket.Arn}/browser/*
                  - !Sub ${Bucket.Arn}/canvas/*
              - {Effect: Allow, Action: ["s3:DeleteObject"], Resource: !Sub "${Bucket.Arn}/history/*"}
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn]}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource:
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_eraser
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_iso_workspace
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token

  # Pages.
  WebFunction:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}_web
      CodeUri: functions/web
      Handler: dormouse_web.handler.handler
      Role: !GetAtt WebRole.Arn
      Timeout: 29  # It waits for the trial of a login, and the API waits 30 s.
      Events:
        SourceForm:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/source/{token}", PayloadFormatVersion: "2.0"}
        Source:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/source/{token}", PayloadFormatVersion: "2.0"}
        SignIn:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/oauth/{issuer_hash}/callback", PayloadFormatVersion: "2.0"}
        SecretForm:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/secret/{token}", PayloadFormatVersion: "2.0"}
        Secret:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/secret/{token}", PayloadFormatVersion: "2.0"}

  WebRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource:
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_mcp_keeper
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_accounts
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["secrets", "ticket:submission:*"]
              - Effect: Allow
                Action: ["dynamodb:DeleteItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["ticket:dormouse.vault.SecretForm:*", "ticket:dormouse.events.SourceForm:*", "ticket:dormouse.mcp.errands.SignIn:*"]
              - Effect: Allow
                Action: ["ssm:PutParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/*
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/events/*
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/anthropic-key

  # The dashboard and its API.

  DashboardFunction:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}_dashboard
      CodeUri: functions/web
      Handler: dormouse_web.dashboard.handler.handler
      Role: !GetAtt DashboardRole.Arn
      Layers: [!Ref TextLayer]
      Timeout: 29
      RecursiveLoop: Allow
      Events:
        Page:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: /dashboard, PayloadFormatVersion: "2.0"}
        Json:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: ANY, Path: "/api/{proxy+}", PayloadFormatVersion: "2.0"}

  DashboardRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["api-tokens", "api-call:*", "permissions"]
              - Effect: Allow
                Action: ["dynamodb:DeleteItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["ticket:dormouse.api_tokens.SignIn:*"]
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt SpendingTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem", "dynamodb:Query"]
                Resource: !GetAtt MemoryTable.Arn
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:Query"]
                Resource: !GetAtt RemindersTable.Arn
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:UpdateItem"], Resource: !GetAtt ApprovalsTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt LibraryTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query"]
                Resource: !GetAtt HouseholdTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["lists:*"]
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource:
                  - !Sub ${LibraryTable.Arn}/index/listed
                  - !Sub ${MemoryTable.Arn}/index/listed
                  - !Sub ${RemindersTable.Arn}/index/due
                  - !Sub ${ApprovalsTable.Arn}/index/waiting
              - {Effect: Allow, Action: ["dynamodb:PutItem"], Resource: !GetAtt InboxTable.Arn}
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn]}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/results/api/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource:
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_agent
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders

  # MCP servers. Their tools are called through the function of the mcp_* tools.

  McpKeeperFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_mcp_keeper
      CodeUri: functions/tools
      Handler: dormouse_tools.mcp.management_handler.handler
      Role: !GetAtt McpKeeperRole.Arn
      Layers: [!Ref McpLayer, !Ref TelegramLayer]
      Environment:
        Variables:
          DORMOUSE_API_URL: !GetAtt Api.ApiEndpoint
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 600

  McpKeeperRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["mcp", "ticket:dormouse.mcp.errands.SignIn:*"]
              # When its buttons appeared. The scope 0 is no chat's.
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: !GetAtt MessagesTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["0"]
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt SigninsTable.Arn}
              - {Effect: Allow, Action: ["s3:PutObject"], Resource: !Sub "${Bucket.Arn}/mcp/*"}
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_mcp_stdio
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/mcp/*
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/*
              - Effect: Allow
                Action: ["ssm:GetParameter", "ssm:PutParameter", "ssm:DeleteParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/sign-ins/*
              - Effect: Allow
                Action: ["ssm:GetParametersByPath"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/sign-ins*
              - Effect: Allow
                Action: ["ssm:DeleteParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/mcp/*

  # It runs code that we did not write: no grants, and one tenant for each server.
  McpStdioFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_mcp_stdio
      CodeUri: functions/tools
      Handler: dormouse_tools.mcp.stdio.handler
      Role: !GetAtt McpStdioRole.Arn
      Layers: [!Ref McpLayer, !Ref WorkspaceLayer]
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 2048]
      Timeout: 240
      EphemeralStorage: {Size: 2048}
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  McpStdioRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  # The owner's computers. Each waits on a queue for a ring, which holds nothing and expires before it could come twice.

  Node1Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}_node_1
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 60
      VisibilityTimeout: 300

  Node2Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}_node_2
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 60
      VisibilityTimeout: 300

  Node3Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}_node_3
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 60
      VisibilityTimeout: 300

  Node4Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}_node_4
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 60
      VisibilityTimeout: 300

  Node5Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}_node_5
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 60
      VisibilityTimeout: 300

  NodesFunction:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}_nodes
      CodeUri: functions/nodes
      Handler: dormouse_nodes.handler.handler
      Role: !GetAtt NodesRole.Arn
      Timeout: 25
      Events:
        Pair:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/nodes/pair/{code}", PayloadFormatVersion: "2.0"}
        CheckIn:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /nodes/check-in, PayloadFormatVersion: "2.0"}

  NodesRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:DeleteItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["ticket:dormouse.nodes.registry.NodeInvitation:*"]
              - Effect: Allow
                Action: ["dynamodb:Query", "dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt NodesTable.Arn
              - {Effect: Allow, Action: ["s3:PutObject"], Resource: !Sub "${Bucket.Arn}/results/nodes/*"}
              - Effect: Allow
                Action: ["sqs:ReceiveMessage"]
                Resource: !Sub arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${AWS::StackName}_node_*

  # The owner's hooks. They are not our code, so the role has only its logs, and no hook is run a second time.

  HooksFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_hooks
      CodeUri: functions/hooks
      Handler: dormouse_hooks.handler.handler
      Role: !GetAtt HooksRole.Arn
      Layers: [!Ref WasmLayer]
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 180
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 600}

  HooksRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  # Time.

  RemindersFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_reminders
      CodeUri: functions/reminders
      Handler: dormouse_reminders.handler.handler
      Role: !GetAtt RemindersRole.Arn
      Layers: [!Ref TelegramLayer]
      Environment:
        Variables:
          DORMOUSE_SCHEDULER_ROLE: !GetAtt SchedulerRole.Arn
          DORMOUSE_LOG_GROUP: !Ref Logs
      Timeout: 150
      RecursiveLoop: Allow

  RemindersRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource:
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_mcp_keeper
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_iso_dormouse_open_file
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_eraser
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_accounts
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_pruning
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_tool_dormouse_index_history
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_tool_calendar
              - {Effect: Allow, Action: ["logs:FilterLogEvents"], Resource: !GetAtt Logs.Arn}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["watch", "seeded", "dead-letters", "groups-merged", "pruning", "zone-returns", "lost-access"]
              - Effect: Allow
                Action: ["ssm:DeleteParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/accounts/*
              - Effect: Allow
                Action: ["sqs:GetQueueAttributes", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility"]
                Resource: !GetAtt DeadLetterQueue.Arn
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource:
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_webhook
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_agent
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_control
                  - !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders
              - Effect: Allow
                Action: ["ssm:GetParameter"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt RemindersTable.Arn
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${RemindersTable.Arn}/index/due"}
              - {Effect: Allow, Action: ["dynamodb:PutItem", "dynamodb:UpdateItem"], Resource: !GetAtt InboxTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:Query"], Resource: !GetAtt InboxTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${InboxTable.Arn}/index/waiting", !Sub "${InboxTable.Arn}/index/watch"]
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${MessagesTable.Arn}/index/written", !Sub "${LibraryTable.Arn}/index/listed"]
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: [!GetAtt TurnsQueue.Arn, !GetAtt JobsQueue.Arn]}
              - Effect: Allow
                Action: ["scheduler:CreateSchedule", "scheduler:DeleteSchedule"]
                Resource: !Sub arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule/${AWS::StackName}/reminder-*
              - {Effect: Allow, Action: ["iam:PassRole"], Resource: !GetAtt SchedulerRole.Arn}
              - {Effect: Allow, Action: ["s3:DeleteObject"], Resource: !Sub "${Bucket.Arn}/chats/*/checks/*"}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:UpdateItem"]
                Resource: !GetAtt AgentsTable.Arn
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt SpendingTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource: !GetAtt HouseholdTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["consent:*"]
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt ApprovalsTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${ApprovalsTable.Arn}/index/waiting"}

  # It deletes what is too old. The sweep starts it again if it fails, so no two runs overlap.

  PruningFunction:
    Type: AWS::Serverless::Function
    DependsOn: AgentFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_pruning
      CodeUri: functions/pruning
      Handler: dormouse_pruning.handler.handler
      Role: !GetAtt PruningRole.Arn
      Timeout: 150
      RecursiveLoop: Allow
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}

  PruningRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["pruning"]
              - Effect: Allow
                Action: ["dynamodb:Scan", "dynamodb:Query", "dynamodb:DeleteItem"]
                Resource: !GetAtt JournalTable.Arn
              - Effect: Allow
                Action: ["dynamodb:Query", "dynamodb:UpdateItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt MessagesTable.Arn
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource:
                  - !Sub ${MessagesTable.Arn}/index/written
                  - !Sub ${ApprovalsTable.Arn}/index/waiting
                  - !GetAtt InboxTable.Arn
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}
              - Effect: Allow
                Action: ["s3:DeleteObject"]
                Resource:
                  - !Sub ${Bucket.Arn}/chats/*
                  - !Sub ${Bucket.Arn}/journal/*
                  - !Sub ${Bucket.Arn}/workspaces/*
                  - !Sub ${Bucket.Arn}/history/*
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: !GetAtt TurnsQueue.Arn}

  Schedules:
    Type: AWS::Scheduler::ScheduleGroup
    Properties:
      Name: !Ref AWS::StackName

  # It names its target by a built ARN, so that the reminders function may pass this role without a cycle.
  SchedulerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: scheduler.amazonaws.com}
            Action: "sts:AssumeRole"
            Condition: {StringEquals: {"aws:SourceAccount": !Ref "AWS::AccountId"}}
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders

  Sweep:
    Type: AWS::Scheduler::Schedule
    DependsOn: [AgentFunction, ControlFunction]
    Properties:
      GroupName: !Ref Schedules
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow: {Mode: "OFF"}
      Target:
        Arn: !GetAtt RemindersFunction.Arn
        RoleArn: !GetAtt SchedulerRole.Arn
        Input: '{"v": 1, "kind": "sweep"}'
        RetryPolicy: {MaximumRetryAttempts: 0}

  # What CloudFormation cannot do itself. Most functions wait for Bot, so that a wrong token fails early.

  SetupFunction:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}_setup
      CodeUri: functions/setup
      Handler: dormouse_setup.handler.handler
      Role: !GetAtt SetupRole.Arn
      Layers: [!Ref TelegramLayer]
      Timeout: 170

  SetupRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt ConfigTable.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: ["bot"]
              - Effect: Allow
                Action: ["ssm:GetParameter", "ssm:PutParameter", "ssm:DeleteParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/webhook-secret
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/claim-code
              - Effect: Allow
                Action: ["ssm:PutParameter", "ssm:DeleteParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/anthropic-key
              - Effect: Allow
                Action: ["ssm:DeleteParameter"]
                Resource:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/speech-to-text-key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/text-to-speech-key
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/sign-ins/*
              - Effect: Allow
                Action: ["ssm:GetParametersByPath"]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/sign-ins*
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_mcp_keeper

  Bot:
    Type: Custom::Bot
    Properties:
      ServiceToken: !GetAtt SetupFunction.Arn
      ServiceTimeout: 180
      BotToken: !Ref BotToken
      AnthropicApiKey: !Ref AnthropicApiKey
      OwnerId: !Ref OwnerId
      Timezone: !Ref Timezone
      TelegramApiUrl: !Ref TelegramApiUrl
      WebhookUrl: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/telegram
      Menu: "0f0535dfd11e"  # gen:menu

  Webhook:
    Type: Custom::TelegramWebhook
    DependsOn: [WebhookFunction, AgentFunction, ControlFunction]
    Properties:
      ServiceToken: !GetAtt SetupFunction.Arn
      ServiceTimeout: 180
      Url: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/telegram
      TelegramApiUrl: !Ref TelegramApiUrl
      TokenFingerprint: !GetAtt Bot.TokenFingerprint
      # Deleting this resource has the keeper revoke MCP servers' tokens, so the keeper must outlive it.
      McpKeeper: !Ref McpKeeperFunction
      Settings: "2a53889a283b"  # gen:webhook

  # Layers and tools: written by `dormouse gen`.

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_core
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  TelegramLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_telegram
      ContentUri: layers/telegram
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  AnthropicLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_anthropic
      ContentUri: layers/anthropic
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  AppriseLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: CoreLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_apprise
      ContentUri: layers/apprise
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  BeautifulsoupLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: TelegramLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_beautifulsoup
      ContentUri: layers/beautifulsoup
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  CalendarLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: AnthropicLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_calendar
      ContentUri: layers/calendar
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  ChartsLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: AppriseLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_charts
      ContentUri: layers/charts
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  ChromiumLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: BeautifulsoupLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_chromium
      ContentUri: layers/chromium
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  DocumentsLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: CalendarLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_documents
      ContentUri: layers/documents
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  DuckdbLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: ChartsLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_duckdb
      ContentUri: layers/duckdb
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  FontsLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: ChromiumLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_fonts
      ContentUri: layers/fonts
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  HeicLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: DocumentsLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_heic
      ContentUri: layers/heic
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  HtmlLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: DuckdbLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_html
      ContentUri: layers/html
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  HttpLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: FontsLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_http
      ContentUri: layers/http
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  MailLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: HeicLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_mail
      ContentUri: layers/mail
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  McpLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: HtmlLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_mcp
      ContentUri: layers/mcp
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  PicturesLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: HttpLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_pictures
      ContentUri: layers/pictures
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  SqliteLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: MailLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_sqlite
      ContentUri: layers/sqlite
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  TextLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: McpLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_text
      ContentUri: layers/text
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  WasmLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: PicturesLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_wasm
      ContentUri: layers/wasm
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  WorkspaceLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: SqliteLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_workspace
      ContentUri: layers/workspace
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  WritingLayer:
    Type: AWS::Serverless::LayerVersion
    DependsOn: TextLayer
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: layers, ProjectRootDirectory: layers}
    Properties:
      LayerName: !Sub ${AWS::StackName}_writing
      ContentUri: layers/writing
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  ToolBrowserFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_browser
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolBrowserIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 2048]
      Timeout: 90
      Layers: [!Ref ChromiumLayer, !Ref PicturesLayer]
      EphemeralStorage: {Size: 2048}
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: browser.browser_act browser.browser_back browser.browser_click browser.browser_download browser.browser_eval browser.browser_fill browser.browser_get_attribute browser.browser_get_html browser.browser_get_text browser.browser_list browser.browser_navigate browser.browser_press_key browser.browser_reload browser.browser_reset browser.browser_screenshot browser.browser_scroll browser.browser_select_option browser.browser_snapshot browser.browser_wait_for}}

  ToolBrowserIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: Bot
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolCalculateFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_calculate
      CodeUri: functions/tools
      Handler: dormouse_tools.basics.calculate.calculate
      Role: !GetAtt ToolCalculateRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolCalculateRole:
    Type: AWS::IAM::Role
    DependsOn: Bot
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]

  ToolCalendarFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_calendar
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolCalendarRole.Arn
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 70
      Layers: [!Ref CalendarLayer, !Ref HttpLayer]
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: calendar.calendar_create calendar.calendar_delete calendar.calendar_events calendar.calendar_free calendar.calendar_update calendar.dormouse_check_calendar calendar.dormouse_read_agenda}}

  ToolCalendarRole:
    Type: AWS::IAM::Role
    DependsOn: Bot
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["accounts:*"]}}}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/accounts/calendar/*"}

  ToolCalendarRemindFunction:
    Type: AWS::Serverless::Function
    DependsOn: Bot
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_calendar_remind
      CodeUri: functions/tools
      Handler: dormouse_tools.calendar.calendar_remind.calendar_remind
      Role: !GetAtt ToolCalendarRemindRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolCalendarRemindRole:
    Type: AWS::IAM::Role
    DependsOn: Bot
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${RemindersTable.Arn}/index/due"}
              - {Effect: Allow, Action: ["dynamodb:PutItem", "dynamodb:UpdateItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders"}

  ToolCanvasFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolBrowserFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_canvas
      CodeUri: functions/tools
      Handler: dormouse_tools.render.canvas.canvas
      Role: !GetAtt ToolCanvasIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 2048]
      Timeout: 60
      Layers: [!Ref ChromiumLayer, !Ref PicturesLayer]
      EphemeralStorage: {Size: 2048}
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolCanvasIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolBrowserIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolChannelsFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolCalculateFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_channels
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolChannelsRole.Arn
      MemorySize: 512
      Timeout: 50
      Layers: [!Ref AppriseLayer]
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: channels.broadcast_message channels.message_send}}

  ToolChannelsRole:
    Type: AWS::IAM::Role
    DependsOn: ToolCalculateRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/CHANNEL_*"}
              - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/results/broadcasts/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolChartFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolCalendarFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_chart
      CodeUri: functions/tools
      Handler: dormouse_tools.documents.chart.chart
      Role: !GetAtt ToolChartIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 150
      Layers: [!Ref ChartsLayer, !Ref FontsLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolChartIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolCalendarRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolDatabaseGetRecentMessagesFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolCalendarRemindFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_database_get_recent_messages
      CodeUri: functions/tools
      Handler: dormouse_tools.history.database_get_recent_messages.database_get_recent_messages
      Role: !GetAtt ToolDatabaseGetRecentMessagesRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref SqliteLayer, !Ref TextLayer]

  ToolDatabaseGetRecentMessagesRole:
    Type: AWS::IAM::Role
    DependsOn: ToolCalendarRemindRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MessagesTable.Arn}/index/written"}
              - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/history/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolDatabaseQueryFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolCanvasFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_database_query
      CodeUri: functions/tools
      Handler: dormouse_tools.history.database_query.database_query
      Role: !GetAtt ToolDatabaseQueryRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref SqliteLayer, !Ref TextLayer]

  ToolDatabaseQueryRole:
    Type: AWS::IAM::Role
    DependsOn: ToolCanvasIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MessagesTable.Arn}/index/written"}
              - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/history/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolDocumentCreateFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolChannelsFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_document_create
      CodeUri: functions/tools
      Handler: dormouse_tools.documents.document_create.document_create
      Role: !GetAtt ToolDocumentCreateIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 150
      Layers: [!Ref WritingLayer, !Ref FontsLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolDocumentCreateIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolChannelsRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolDormouseIndexHistoryFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolChartFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_dormouse_index_history
      CodeUri: functions/tools
      Handler: dormouse_tools.history.dormouse_index_history.dormouse_index_history
      Role: !GetAtt ToolDormouseIndexHistoryRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 240
      Layers: [!Ref SqliteLayer, !Ref TextLayer]

  ToolDormouseIndexHistoryRole:
    Type: AWS::IAM::Role
    DependsOn: ToolChartIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MessagesTable.Arn}/index/written"}
              - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/history/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolDormouseOpenFileFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolDatabaseGetRecentMessagesFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_dormouse_open_file
      CodeUri: functions/tools
      Handler: dormouse_tools.attachments.dormouse_open_file.dormouse_open_file
      Role: !GetAtt ToolDormouseOpenFileIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref DocumentsLayer, !Ref HeicLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolDormouseOpenFileIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolDatabaseGetRecentMessagesRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolDormouseOpenSkillFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolDatabaseQueryFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_dormouse_open_skill
      CodeUri: functions/tools
      Handler: dormouse_tools.skills.dormouse_open_skill.dormouse_open_skill
      Role: !GetAtt ToolDormouseOpenSkillIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 25
      Layers: [!Ref HttpLayer, !Ref TextLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolDormouseOpenSkillIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolDatabaseQueryRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolGatewayFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolDocumentCreateFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_gateway
      CodeUri: functions/tools
      Handler: dormouse_tools.gateway.gateway.gateway
      Role: !GetAtt ToolGatewayRole.Arn
      MemorySize: 512
      Timeout: 20

  ToolGatewayRole:
    Type: AWS::IAM::Role
    DependsOn: ToolDocumentCreateIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:PutItem"], Resource: !GetAtt ConfigTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["general", "plugins", "web"]}}}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt SpendingTable.Arn}
              - {Effect: Allow, Action: ["sqs:GetQueueAttributes"], Resource: !GetAtt TurnsQueue.Arn}
              - {Effect: Allow, Action: ["sqs:GetQueueAttributes"], Resource: !GetAtt JobsQueue.Arn}
              - {Effect: Allow, Action: ["sqs:GetQueueAttributes"], Resource: !GetAtt DeadLetterQueue.Arn}

  ToolHistorySearchFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolDormouseIndexHistoryFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_history_search
      CodeUri: functions/tools
      Handler: dormouse_tools.history.history_search.history_search
      Role: !GetAtt ToolHistorySearchRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref SqliteLayer, !Ref TextLayer]

  ToolHistorySearchRole:
    Type: AWS::IAM::Role
    DependsOn: ToolDormouseIndexHistoryRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MessagesTable.Arn}/index/written"}
              - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/history/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolHttpRequestFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolDormouseOpenFileFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_http_request
      CodeUri: functions/tools
      Handler: dormouse_tools.web.http_request.http_request
      Role: !GetAtt ToolHttpRequestIsolatedRole.Arn
      MemorySize: 512
      Timeout: 135
      Layers: [!Ref HttpLayer, !Ref DocumentsLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolHttpRequestIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolDormouseOpenFileIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolImageFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolDormouseOpenSkillFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_image
      CodeUri: functions/tools
      Handler: dormouse_tools.attachments.image.image
      Role: !GetAtt ToolImageIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 110
      Layers: [!Ref HttpLayer, !Ref HeicLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolImageIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolDormouseOpenSkillIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolImageInfoFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolGatewayFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_image_info
      CodeUri: functions/tools
      Handler: dormouse_tools.attachments.image_info.image_info
      Role: !GetAtt ToolImageInfoIsolatedRole.Arn
      MemorySize: 512
      Timeout: 20
      Layers: [!Ref HeicLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolImageInfoIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolGatewayRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolInstructionAppendFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolHistorySearchFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_instruction_append
      CodeUri: functions/tools
      Handler: dormouse_tools.instructions.instruction_append.instruction_append
      Role: !GetAtt ToolInstructionAppendRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolInstructionAppendRole:
    Type: AWS::IAM::Role
    DependsOn: ToolHistorySearchRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt LibraryTable.Arn}

  ToolInstructionReadFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolHttpRequestFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_instruction_read
      CodeUri: functions/tools
      Handler: dormouse_tools.instructions.instruction_read.instruction_read
      Role: !GetAtt ToolInstructionReadRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolInstructionReadRole:
    Type: AWS::IAM::Role
    DependsOn: ToolHttpRequestIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt LibraryTable.Arn}

  ToolInstructionRewriteFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolImageFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_instruction_rewrite
      CodeUri: functions/tools
      Handler: dormouse_tools.instructions.instruction_rewrite.instruction_rewrite
      Role: !GetAtt ToolInstructionRewriteRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolInstructionRewriteRole:
    Type: AWS::IAM::Role
    DependsOn: ToolImageIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt LibraryTable.Arn}

  ToolListsFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolImageInfoFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_lists
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolListsRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: household.list_add household.list_share household.list_show household.list_update}}

  ToolListsRole:
    Type: AWS::IAM::Role
    DependsOn: ToolImageInfoIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:Query"], Resource: !GetAtt HouseholdTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["lists:*"]}}}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt HouseholdTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["consent:*"]}}}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolMailReadFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolInstructionAppendFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_mail_read
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolMailReadRole.Arn
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 90
      Layers: [!Ref MailLayer]
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: mail.mail_read mail.mail_search mail.mail_update}}

  ToolMailReadRole:
    Type: AWS::IAM::Role
    DependsOn: ToolInstructionAppendRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["accounts:*"]}}}
              - {Effect: Allow, Action: ["ssm:GetParameter", "ssm:PutParameter", "ssm:DeleteParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/accounts/mail/*"}
              - {Effect: Allow, Action: ["s3:PutObject"], Resource: !Sub "${Bucket.Arn}/chats/*/mail/*"}

  ToolMailSendFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolInstructionReadFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_mail_send
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolMailSendRole.Arn
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 150
      Layers: [!Ref MailLayer, !Ref HttpLayer]
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: mail.dormouse_check_mail mail.mail_draft mail.mail_send}}

  ToolMailSendRole:
    Type: AWS::IAM::Role
    DependsOn: ToolInstructionReadRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["accounts:*"]}}}
              - {Effect: Allow, Action: ["ssm:GetParameter", "ssm:PutParameter", "ssm:DeleteParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/accounts/mail/*"}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/chats/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolMcpFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolInstructionRewriteFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_mcp
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolMcpRole.Arn
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 240
      Layers: [!Ref McpLayer]
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: mcp.mcp_call mcp.mcp_list_resources mcp.mcp_read_resource mcp.mcp_status}}

  ToolMcpRole:
    Type: AWS::IAM::Role
    DependsOn: ToolInstructionRewriteRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt SigninsTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter", "ssm:PutParameter", "ssm:DeleteParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/sign-ins/*"}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_mcp_stdio"}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_mcp_keeper"}

  ToolMemoryAppendFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolListsFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_memory_append
      CodeUri: functions/tools
      Handler: dormouse_tools.memory.memory_append.memory_append
      Role: !GetAtt ToolMemoryAppendRole.Arn
      MemorySize: 512
      Timeout: 10
      Layers: [!Ref TextLayer]

  ToolMemoryAppendRole:
    Type: AWS::IAM::Role
    DependsOn: ToolListsRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem"], Resource: !GetAtt MemoryTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MemoryTable.Arn}/index/listed"}

  ToolMemoryForgetFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMailReadFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_memory_forget
      CodeUri: functions/tools
      Handler: dormouse_tools.memory.memory_forget.memory_forget
      Role: !GetAtt ToolMemoryForgetRole.Arn
      MemorySize: 512
      Timeout: 10
      Layers: [!Ref TextLayer]

  ToolMemoryForgetRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMailReadRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem"], Resource: !GetAtt MemoryTable.Arn}

  ToolMemoryListFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMailSendFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_memory_list
      CodeUri: functions/tools
      Handler: dormouse_tools.memory.memory_list.memory_list
      Role: !GetAtt ToolMemoryListRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolMemoryListRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMailSendRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt MemoryTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MemoryTable.Arn}/index/listed"}

  ToolMemoryReadFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMcpFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_memory_read
      CodeUri: functions/tools
      Handler: dormouse_tools.memory.memory_read.memory_read
      Role: !GetAtt ToolMemoryReadRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolMemoryReadRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMcpRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MemoryTable.Arn}

  ToolMemorySearchFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMemoryAppendFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_memory_search
      CodeUri: functions/tools
      Handler: dormouse_tools.memory.memory_search.memory_search
      Role: !GetAtt ToolMemorySearchRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 40
      Layers: [!Ref TextLayer]

  ToolMemorySearchRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMemoryAppendRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !GetAtt MemoryTable.Arn}

  ToolMemoryWriteFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMemoryForgetFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_memory_write
      CodeUri: functions/tools
      Handler: dormouse_tools.memory.memory_write.memory_write
      Role: !GetAtt ToolMemoryWriteRole.Arn
      MemorySize: 512
      Timeout: 10
      Layers: [!Ref TextLayer]

  ToolMemoryWriteRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMemoryForgetRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem"], Resource: !GetAtt MemoryTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${MemoryTable.Arn}/index/listed"}

  ToolNodesFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMemoryListFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_nodes
      CodeUri: functions/tools
      Handler: dormouse_tools.nodes.nodes.nodes
      Role: !GetAtt ToolNodesRole.Arn
      MemorySize: 512
      Timeout: 225
      RecursiveLoop: Allow

  ToolNodesRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMemoryListRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:UpdateItem"], Resource: !GetAtt NodesTable.Arn}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/results/nodes/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}
              - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: !Sub "arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${AWS::StackName}_node_*"}
              - {Effect: Allow, Action: ["s3:PutObject"], Resource: !Sub "${Bucket.Arn}/chats/*/nodes/*"}

  ToolPdfFieldsFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMemoryReadFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_pdf_fields
      CodeUri: functions/tools
      Handler: dormouse_tools.documents.pdf_fields.pdf_fields
      Role: !GetAtt ToolPdfFieldsIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref DocumentsLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolPdfFieldsIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMemoryReadRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolPdfFillFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMemorySearchFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_pdf_fill
      CodeUri: functions/tools
      Handler: dormouse_tools.documents.pdf_fill.pdf_fill
      Role: !GetAtt ToolPdfFillIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref DocumentsLayer, !Ref WritingLayer, !Ref FontsLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolPdfFillIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMemorySearchRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolPdfPagesFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolMemoryWriteFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_pdf_pages
      CodeUri: functions/tools
      Handler: dormouse_tools.documents.pdf_pages.pdf_pages
      Role: !GetAtt ToolPdfPagesIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 100
      Layers: [!Ref DocumentsLayer, !Ref HeicLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolPdfPagesIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolMemoryWriteRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolReminderCancelFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolNodesFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_reminder_cancel
      CodeUri: functions/tools
      Handler: dormouse_tools.reminders.reminder_cancel.reminder_cancel
      Role: !GetAtt ToolReminderCancelRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolReminderCancelRole:
    Type: AWS::IAM::Role
    DependsOn: ToolNodesRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:PutItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders"}

  ToolReminderListFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolPdfFieldsFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_reminder_list
      CodeUri: functions/tools
      Handler: dormouse_tools.reminders.reminder_list.reminder_list
      Role: !GetAtt ToolReminderListRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolReminderListRole:
    Type: AWS::IAM::Role
    DependsOn: ToolPdfFieldsIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${RemindersTable.Arn}/index/due"}

  ToolReminderRunFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolPdfFillFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_reminder_run
      CodeUri: functions/tools
      Handler: dormouse_tools.reminders.reminder_run.reminder_run
      Role: !GetAtt ToolReminderRunRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolReminderRunRole:
    Type: AWS::IAM::Role
    DependsOn: ToolPdfFillIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders"}

  ToolReminderRunsFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolPdfPagesFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_reminder_runs
      CodeUri: functions/tools
      Handler: dormouse_tools.reminders.reminder_runs.reminder_runs
      Role: !GetAtt ToolReminderRunsRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolReminderRunsRole:
    Type: AWS::IAM::Role
    DependsOn: ToolPdfPagesIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:Query"], Resource: !GetAtt RemindersTable.Arn}

  ToolReminderSetFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolReminderCancelFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_reminder_set
      CodeUri: functions/tools
      Handler: dormouse_tools.reminders.reminder_set.reminder_set
      Role: !GetAtt ToolReminderSetRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolReminderSetRole:
    Type: AWS::IAM::Role
    DependsOn: ToolReminderCancelRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${RemindersTable.Arn}/index/due"}
              - {Effect: Allow, Action: ["dynamodb:PutItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt RemindersTable.Arn}

  ToolReminderUpdateFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolReminderListFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_reminder_update
      CodeUri: functions/tools
      Handler: dormouse_tools.reminders.reminder_update.reminder_update
      Role: !GetAtt ToolReminderUpdateRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolReminderUpdateRole:
    Type: AWS::IAM::Role
    DependsOn: ToolReminderListRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:PutItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders"}

  ToolRenderHtmlFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolReminderRunFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_render_html
      CodeUri: functions/tools
      Handler: dormouse_tools.render.render_html.render_html
      Role: !GetAtt ToolRenderHtmlIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 2048]
      Timeout: 60
      Layers: [!Ref ChromiumLayer, !Ref PicturesLayer]
      EphemeralStorage: {Size: 2048}
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolRenderHtmlIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolReminderRunRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolRenderLatexFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolReminderRunsFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_render_latex
      CodeUri: functions/tools
      Handler: dormouse_tools.render.render_latex.render_latex
      Role: !GetAtt ToolRenderLatexIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 2048]
      Timeout: 60
      Layers: [!Ref ChromiumLayer, !Ref PicturesLayer]
      EphemeralStorage: {Size: 2048}
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolRenderLatexIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolReminderRunsRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolSettingsGetFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolReminderSetFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_settings_get
      CodeUri: functions/tools
      Handler: dormouse_tools.settings.settings_get.settings_get
      Role: !GetAtt ToolSettingsGetRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolSettingsGetRole:
    Type: AWS::IAM::Role
    DependsOn: ToolReminderSetRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}

  ToolSettingsSetFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolReminderUpdateFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_settings_set
      CodeUri: functions/tools
      Handler: dormouse_tools.settings.settings_set.settings_set
      Role: !GetAtt ToolSettingsSetRole.Arn
      MemorySize: 512
      Timeout: 60

  ToolSettingsSetRole:
    Type: AWS::IAM::Role
    DependsOn: ToolReminderUpdateRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_control"}

  ToolSkillListFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolRenderHtmlFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_skill_list
      CodeUri: functions/tools
      Handler: dormouse_tools.skills.skill_list.skill_list
      Role: !GetAtt ToolSkillListRole.Arn
      MemorySize: 512
      Timeout: 10
      Layers: [!Ref TextLayer]

  ToolSkillListRole:
    Type: AWS::IAM::Role
    DependsOn: ToolRenderHtmlIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${LibraryTable.Arn}/index/listed"}

  ToolSkillReadFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolRenderLatexFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_skill_read
      CodeUri: functions/tools
      Handler: dormouse_tools.skills.skill_read.skill_read
      Role: !GetAtt ToolSkillReadRole.Arn
      MemorySize: 512
      Timeout: 10
      Layers: [!Ref TextLayer]

  ToolSkillReadRole:
    Type: AWS::IAM::Role
    DependsOn: ToolRenderLatexIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${LibraryTable.Arn}/index/listed"}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt LibraryTable.Arn}

  ToolSkillWriteFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolSettingsGetFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_skill_write
      CodeUri: functions/tools
      Handler: dormouse_tools.skills.skill_write.skill_write
      Role: !GetAtt ToolSkillWriteRole.Arn
      MemorySize: 512
      Timeout: 10
      Layers: [!Ref TextLayer]

  ToolSkillWriteRole:
    Type: AWS::IAM::Role
    DependsOn: ToolSettingsGetRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${LibraryTable.Arn}/index/listed"}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt LibraryTable.Arn}

  ToolTableQueryFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolSettingsSetFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_table_query
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolTableQueryIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref DocumentsLayer, !Ref DuckdbLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: documents.dormouse_save_rows documents.table_query}}

  ToolTableQueryIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolSettingsSetRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolTelegramAddReactionFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolSkillListFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_add_reaction
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_add_reaction.telegram_add_reaction
      Role: !GetAtt ToolTelegramAddReactionRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTelegramAddReactionRole:
    Type: AWS::IAM::Role
    DependsOn: ToolSkillListRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolTelegramCreatePollFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolSkillReadFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_create_poll
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_create_poll.telegram_create_poll
      Role: !GetAtt ToolTelegramCreatePollRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTelegramCreatePollRole:
    Type: AWS::IAM::Role
    DependsOn: ToolSkillReadRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolTelegramDeleteMessageFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolSkillWriteFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_delete_message
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_delete_message.telegram_delete_message
      Role: !GetAtt ToolTelegramDeleteMessageRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTelegramDeleteMessageRole:
    Type: AWS::IAM::Role
    DependsOn: ToolSkillWriteRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolTelegramEditMessageFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTableQueryFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_edit_message
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_edit_message.telegram_edit_message
      Role: !GetAtt ToolTelegramEditMessageRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTelegramEditMessageRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTableQueryIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolTelegramReadAttachmentFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramAddReactionFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_telegram_read_attachment
      CodeUri: functions/tools
      Handler: dormouse_tools.attachments.telegram_read_attachment.telegram_read_attachment
      Role: !GetAtt ToolTelegramReadAttachmentIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 60
      Layers: [!Ref DocumentsLayer, !Ref HeicLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolTelegramReadAttachmentIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramAddReactionRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolTelegramReplyToMessageFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramCreatePollFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_reply_to_message
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_reply_to_message.telegram_reply_to_message
      Role: !GetAtt ToolTelegramReplyToMessageRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTelegramReplyToMessageRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramCreatePollRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolTelegramSendDocumentFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramDeleteMessageFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_send_document
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_send_document.telegram_send_document
      Role: !GetAtt ToolTelegramSendDocumentRole.Arn
      MemorySize: 512
      Timeout: 120
      Layers: [!Ref TelegramLayer]

  ToolTelegramSendDocumentRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramDeleteMessageRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/chats/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolTelegramSendMemoryDocumentFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramEditMessageFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_send_memory_document
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_send_memory_document.telegram_send_memory_document
      Role: !GetAtt ToolTelegramSendMemoryDocumentRole.Arn
      MemorySize: 512
      Timeout: 120
      Layers: [!Ref TelegramLayer]

  ToolTelegramSendMemoryDocumentRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramEditMessageRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MemoryTable.Arn}

  ToolTelegramSendMessageFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramReadAttachmentFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_send_message
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_send_message.telegram_send_message
      Role: !GetAtt ToolTelegramSendMessageRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTelegramSendMessageRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramReadAttachmentIsolatedRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolTelegramSendPhotoFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramReplyToMessageFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_send_photo
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_send_photo.telegram_send_photo
      Role: !GetAtt ToolTelegramSendPhotoRole.Arn
      MemorySize: 512
      Timeout: 120
      Layers: [!Ref TelegramLayer]

  ToolTelegramSendPhotoRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramReplyToMessageRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${Bucket.Arn}/chats/*"}
              - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt Bucket.Arn}

  ToolTelegramStopPollFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramSendDocumentFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_telegram_stop_poll
      CodeUri: functions/tools
      Handler: dormouse_tools.telegram.telegram_stop_poll.telegram_stop_poll
      Role: !GetAtt ToolTelegramStopPollRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTelegramStopPollRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramSendDocumentRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}

  ToolTellPersonFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramSendMemoryDocumentFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_tell_person
      CodeUri: functions/tools
      Handler: dormouse_tools.household.tell_person.tell_person
      Role: !GetAtt ToolTellPersonRole.Arn
      MemorySize: 512
      Timeout: 30
      Layers: [!Ref TelegramLayer]

  ToolTellPersonRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramSendMemoryDocumentRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: !GetAtt HouseholdTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["consent:*"]}}}
              - {Effect: Allow, Action: ["dynamodb:Query", "dynamodb:PutItem"], Resource: !GetAtt HouseholdTable.Arn, Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["outbox:*"]}}}
              - {Effect: Allow, Action: ["dynamodb:PutItem", "dynamodb:UpdateItem"], Resource: !GetAtt RemindersTable.Arn}
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: !Sub "${RemindersTable.Arn}/index/due"}
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !Sub "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}_reminders"}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}

  ToolTimeNowFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramSendMessageFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_time_now
      CodeUri: functions/tools
      Handler: dormouse_tools.basics.time_now.time_now
      Role: !GetAtt ToolTimeNowRole.Arn
      MemorySize: 512
      Timeout: 10

  ToolTimeNowRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramSendMessageRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]

  ToolTtsFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramSendPhotoFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_tts
      CodeUri: functions/tools
      Handler: dormouse_tools.speech.tts.tts
      Role: !GetAtt ToolTtsRole.Arn
      MemorySize: 512
      Timeout: 120
      Layers: [!Ref TelegramLayer]

  ToolTtsRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramSendPhotoRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/bot-token"}
              - {Effect: Allow, Action: ["dynamodb:UpdateItem"], Resource: !GetAtt MessagesTable.Arn}
              - {Effect: Allow, Action: ["polly:DescribeVoices", "polly:SynthesizeSpeech"], Resource: "*"}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/text-to-speech-key"}

  ToolWebFetchFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTelegramStopPollFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_web_fetch
      CodeUri: functions/tools
      Handler: dormouse_tools.web.web_fetch.web_fetch
      Role: !GetAtt ToolWebFetchIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost1536, !Ref MaxMemory, 1769]
      Timeout: 140
      Layers: [!Ref HttpLayer, !Ref DocumentsLayer, !Ref HeicLayer, !Ref HtmlLayer]
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}

  ToolWebFetchIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTelegramStopPollRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  ToolWebSearchFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTellPersonFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_tool_web_search
      CodeUri: functions/tools
      Handler: dormouse_tools.web.web_search.web_search
      Role: !GetAtt ToolWebSearchRole.Arn
      MemorySize: !If [MemoryAtMost512, !Ref MaxMemory, 1024]
      Timeout: 110
      Layers: [!Ref AnthropicLayer, !Ref BeautifulsoupLayer]

  ToolWebSearchRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTellPersonRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LogsPolicy, !If [UsesBedrock, !Ref BedrockPolicy, !Ref "AWS::NoValue"], !If [UsesClaudeOnAws, !Ref ClaudeOnAwsPolicy, !Ref "AWS::NoValue"]]
      Policies:
        - PolicyName: grants
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: !GetAtt ConfigTable.Arn}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/PROXY_PASSWORD"}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/anthropic-key"}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/BRAVE_API_KEY"}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/TAVILY_API_KEY"}
              - {Effect: Allow, Action: ["ssm:GetParameter"], Resource: !Sub "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}/named/FIRECRAWL_API_KEY"}

  ToolWorkspaceFunction:
    Type: AWS::Serverless::Function
    DependsOn: ToolTimeNowFunction
    Properties:
      FunctionName: !Sub ${AWS::StackName}_iso_workspace
      CodeUri: functions/tools
      Handler: dormouse_tools.shared_handler.handler
      Role: !GetAtt ToolWorkspaceIsolatedRole.Arn
      MemorySize: !If [MemoryAtMost2048, !Ref MaxMemory, 3008]
      Timeout: 240
      Layers: [!Ref WorkspaceLayer, !Ref DocumentsLayer, !Ref PicturesLayer]
      EphemeralStorage: {Size: 4096}
      TenancyConfig: {TenantIsolationMode: PER_TENANT}
      LoggingConfig: {LogGroup: !Ref IsolatedLogs}
      Environment: {Variables: {DORMOUSE_SHARED_TOOLS: workspace.analyze_code workspace.bash workspace.delete_file workspace.diagnostics workspace.dormouse_search_files workspace.dormouse_search_workspace workspace.edit_file workspace.find_symbol workspace.git workspace.glob workspace.grep workspace.list_dir workspace.move_file workspace.multi_edit workspace.notebook_edit workspace.notebook_read workspace.read_file workspace.show_diff workspace.workspace_export workspace.workspace_import workspace.write_file}}

  ToolWorkspaceIsolatedRole:
    Type: AWS::IAM::Role
    DependsOn: ToolTimeNowRole
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref IsolatedLogsPolicy]

  # End of what `dormouse gen` writes.

Outputs:
  Link:
    Description: Open this to talk to your bot. With no OwnerId, whoever opens it first becomes the owner.
    Value: !GetAtt Bot.Link
  ApiId:
    Value: !Ref Api
  CanvasApiId:
    Value: !Ref CanvasApi
  WebhookUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/telegram
