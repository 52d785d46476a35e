"""A notification's body: the facts for a program, and a `text` that Slack shows as it is."""

import html

from pydantic_core import to_json

from perdure.schema.webhooks import Notification
from perdure.text import head_and_tail, printable, shorten

LONGEST_TEXT = 7500
"""Characters. Even if each is escaped, that is within the 40,000 at which Slack cuts a message."""


def body_of(notification: Notification) -> bytes:
    """The same on every attempt."""
    # With these three escaped, a model's words can neither mention a channel nor disguise a link.
    text = html.escape(head_and_tail(printable(_text(notification)), LONGEST_TEXT), quote=False)
    facts = {"id": notification.id, "type": notification.event, "timestamp": notification.created_at}
    slack = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    return to_json(facts | slack | {"data": notification.data})


def _text(notification: Notification) -> str:
    event, news = notification.event, notification.data
    if event == "test":
        return f"Perdure can reach notifier {notification.notifier}."
    if event.startswith("schedule."):
        which = f"its run of {news['due_at']}" if news["times"] == 1 else f"{news['times']:,} runs, to {news['due_at']}"
        verb = "could not start" if event == "schedule.failed" else event.removeprefix("schedule.")
        return f"Schedule {news['schedule']} {verb} {which}: {news['detail']}"

    job = f"Job {news['job']} ({news['schedule'] or shorten(news['goal'], 80)})"
    if event == "approval.wanted":
        command = "answer" if news["kind"] == "question" else "approve"
        return f"{job} asks: {news['prompt']}\nSee `perdure approvals`, then `perdure {command} {news['approval']}`."
    why = news["outcome"] or news["reason"]
    words = news["result"] or news["detail"]
    return f"{job} is {news['status']}" + (f": {why}." if why else ".") + (f"\n\n{words}" if words else "")
