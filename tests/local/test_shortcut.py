import random

from botocore.exceptions import ClientError
from moto.dynamodb.models import dynamodb_backends

from dormouse.storage.table import ConflictError, Table
from dormouse_cli.connection import Connection
from dormouse_cli.local.aws import table_fast_path
from dormouse_cli.template import ACCOUNT, REGION


class Forgetful(set):
    def add(self, shape):
        pass


def play(table):
    chance, outcomes = random.Random(3), []
    for step in range(250):
        key, n = (
            {"scope": chance.choice([1, -2]), "key": chance.choice(["a", "ab", "b", "é", "c", ""])},
            chance.randrange(-3, 9),
        )
        listed = chance.choice([f"x{step}", f"y{step}", f"y{step}", ""])
        paging = {"limit": chance.choice([None, 1, 3]), "backwards": chance.random() < 0.5, "scope": key["scope"]}
        moves = [
            (table.put, key | {"listed": listed, "n": n, "about": "A", "text": "T"}, "attribute_not_exists(#key)", {}),
            (table.put, key | {"n": chance.choice([n, "text"]), "text": "x" * chance.choice([1, 1, 410_000])}, {}),
            (table.update, key, "SET #old = if_not_exists(#n, :n), #n = :n REMOVE #listed", "#n < :n", {"n": n}),
            (table.update, key, "SET #listed = :listed ADD #n :n, #m :n", {"n": n, "listed": listed}),
            (table.update, key, "SET #key = :other", {"other": "z"}),
            (table.delete, key, {}),
            (table.get, key, {}),
            (
                lambda keys: sorted(map(sorted, map(dict.items, table.get_many(keys)))),
                [key, {"scope": 1, "key": "a"}],
                {},
            ),
            (table.query, "#scope = :scope AND begins_with(#key, :start)", paging | {"start": "a"}),
            (table.query, "#scope = :scope AND #key >= :start", paging | {"start": "b"}),
            (table.query, "#scope = :scope", paging | {"index": "listed"}),
        ]
        move, *arguments, options = chance.choice(moves)
        try:
            outcome = move(*arguments, **options)
            outcomes.append(list(outcome) if move == table.query else outcome)
        except (ConflictError, ClientError) as error:
            outcomes.append(repr(error))
    return outcomes


def test_the_short_way_answers_as_moto_does(bot, monkeypatch):
    tables, serve, served = bot.stack.stored["dynamodb"], table_fast_path.serve, []
    monkeypatch.setattr(table_fast_path, "serve", lambda *request: served.append(answer := serve(*request)) or answer)
    with Connection.to(int(bot.stack.url.rpartition(":")[2]), None).attached():
        quick = play(table := Table("memory"))
        dynamodb_backends[ACCOUNT][REGION].tables[table.name].items.clear()
        monkeypatch.setattr(tables, "accepted", Forgetful())
        count = len(served)
        assert quick == play(table)
    assert count == len(served) > 100
