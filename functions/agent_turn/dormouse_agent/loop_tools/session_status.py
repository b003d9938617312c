from dormouse.configuration import owner, preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.money import budget, report
from dormouse.money.prices import dollars
from dormouse.sdk import Effect, Role, tool, translatable
from dormouse.storage import config_table
from dormouse_agent.loop_tools import sessions
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Look at a conversation's state and cost"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="🗂",
    keywords="conversation model context tokens cost spent usage",
)
def session_status(context: LoopContext, session: sessions.Session = "") -> str:
    """Show a conversation's model, context size, state, and what it has cost on each day of this month."""
    call = context.call
    state = sessions.state_of(context, key := sessions.key_of(call, session))
    if state.stretch is None:
        return "Nothing has been said there yet."
    account = budget.account_of(key, state.job)
    today = budget.today(owner.as_caller(config_table.read(Access, ACCESS).owner_id or 0).timezone)
    month = report.month(f"{today:%Y-%m}", None if call.sees_every_scope and not session else account)
    outside = ", with outside content" if state.trust.marked else ""
    facts = {
        "Model": state.stretch.model if state.is_busy or state.job else _next_model(key),
        "State": "working" if state.is_busy else "idle",
        "Context": f"about {state.history.size.tokens:,} tokens{outside}",
        "Requests for approval": len(state.pending),
        "Sub-agents at work": len(state.subagents.running),
        f"Cost in {today:%B}": dollars(month.by_account[account]),
        "All chats and jobs, by day" if call.sees_every_scope and not session else "By day": ", ".join(
            f"{day}: {dollars(cost)}" for day, cost in sorted(month.by_day.items())
        ),
    }
    return "\n".join(f"{name}: {value}" for name, value in facts.items() if value)


def _next_model(key: str) -> str:
    """Returns the model of a chat's next turn, which /model may have changed since its last."""
    bot, chat = preferences.of_chat(int(key.partition(":")[0]))
    return chat.model(bot)
