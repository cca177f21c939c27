"""Reports a program's events to the seqview sequence-diagram viewer.

    seqview.report_event(50, "fred", "bob", "order_food", {"table": 7})

No set-up is needed. Any object works as contents, and reporting never raises.
"""
from ._process import set_source
from ._reporting import (enabled, new_id, report_action, report_call, report_event, report_exception,
                         report_exit, report_receive, report_return, report_send, report_spawn)
from ._result import Result
from ._scopes import scope, traced
from ._steering import (disable_categories, dump, enable_categories, flush, hand_over, set_categories,
                        set_detail)
from ._tags import TagState, accept_token, get_tag, put_tag, restore_tag, save_tag, spread_tag, tag_token

__all__ = [
    "Result", "TagState", "accept_token", "disable_categories", "dump", "enable_categories", "enabled",
    "flush", "get_tag", "hand_over", "new_id", "put_tag", "report_action", "report_call", "report_event",
    "report_exception", "report_exit", "report_receive", "report_return", "report_send", "report_spawn",
    "restore_tag", "save_tag", "scope", "set_categories", "set_detail", "set_source", "spread_tag",
    "tag_token", "traced",
]
