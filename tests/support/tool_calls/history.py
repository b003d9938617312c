from tests.support.model import use


def visit(tour):
    tour.call(use("database_query", sql="SELECT DISTINCT text FROM messages WHERE direction = 'in'"), "Go on")
    tour.call(use("database_get_recent_messages", limit=5), "Next")
    tour.call(use("history_search", query="next"), "Next")
