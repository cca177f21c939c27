"""The C client's tests of what both clients promise, run on the Python client."""
import pytest

import test_c_delivery as delivery
import test_c_outputs as outputs
import test_c_reporting as reporting
import test_c_steering as steering
from client_harness import PYTHON_SCENARIOS

SHARED_TESTS = [
    delivery.test_threads_that_come_and_go_lose_nothing,
    delivery.test_attaches_on_demand_and_detaches_on_a_goodbye,
    delivery.test_what_a_vanished_receiver_did_not_acknowledge_is_sent_again,
    delivery.test_an_outage_that_overflows_the_buffer_is_counted,
    delivery.test_events_that_never_found_a_receiver_are_reported,
    delivery.test_a_stopped_receiver_does_not_stop_the_program,
    delivery.test_block_outlasts_a_stall,
    delivery.test_a_listener_that_never_answers_gets_everything,
    delivery.test_tcp_with_a_token,
    delivery.test_a_refusal_is_explained,
    outputs.test_processes_share_a_file_that_opens_on_first_use,
    outputs.test_a_file_that_cannot_be_opened_is_tried_again,
    outputs.test_flight_writes_only_on_request,
    outputs.test_another_writers_probing_space_is_no_torn_line,
    outputs.test_a_torn_line_does_not_take_the_next_record_with_it,
    reporting.test_tags_spread_with_messages,
    reporting.test_a_bad_setting_is_explained,
    steering.test_steering_from_the_environment_and_from_code,
    steering.test_steering_by_command,
    steering.test_nothing_is_available_when_off,
    steering.test_a_failed_hand_over_leaves_the_source_in_place,
]
globals().update({test.__name__: test for test in SHARED_TESTS})


@pytest.fixture
def scenarios():
    return PYTHON_SCENARIOS
