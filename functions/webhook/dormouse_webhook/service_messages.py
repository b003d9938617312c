"""Tells Telegram's service messages, such as that someone joined, from what a person sent."""

from dormouse_webhook.updates import Message

SERVICE_FIELDS = frozenset(
    {
        *("new_chat_members", "left_chat_member", "chat_owner_left", "chat_owner_changed"),
        *("new_chat_title", "new_chat_photo", "delete_chat_photo", "chat_background_set"),
        *("group_chat_created", "supergroup_chat_created", "channel_chat_created"),
        *("migrate_to_chat_id", "migrate_from_chat_id", "message_auto_delete_timer_changed", "pinned_message"),
        *("successful_payment", "refunded_payment", "direct_message_price_changed", "paid_message_price_changed"),
        *("users_shared", "chat_shared", "connected_website", "write_access_allowed", "passport_data", "web_app_data"),
        *("gift", "unique_gift", "gift_upgrade_sent", "giveaway_created", "giveaway_completed", "boost_added"),
        *("proximity_alert_triggered", "managed_bot_created"),
        *("checklist_tasks_done", "checklist_tasks_added", "poll_option_added", "poll_option_deleted"),
        *("forum_topic_created", "forum_topic_edited", "forum_topic_closed", "forum_topic_reopened"),
        *("general_forum_topic_hidden", "general_forum_topic_unhidden"),
        *("suggested_post_approved", "suggested_post_approval_failed", "suggested_post_declined"),
        *("suggested_post_paid", "suggested_post_refunded"),
        *("video_chat_scheduled", "video_chat_started", "video_chat_ended", "video_chat_participants_invited"),
    }
)
"""The fields of Bot API 10.1's Message that make it a service message."""


def is_service(message: Message) -> bool:
    """Returns whether a message is a service message.

    Only whole field names count, so a field that Telegram adds later cannot hide a message.
    """
    return not SERVICE_FIELDS.isdisjoint(message.model_fields_set)
