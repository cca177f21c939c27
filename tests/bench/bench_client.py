"""The cost of a call in the C client."""

import client_cost
from figures import judge, show

MAX_EMPTY_TURNS = 2
MAX_SHARE_OF_LTTNG = 1 / 3
MAX_CLOCK_READINGS = 4.5


def run(build, folder):
    costs = client_cost.measure(build)

    def compare(what, cost, base, limit):
        ratio = costs[cost] / costs[base]
        return judge(what, f"{ratio:.3f}x", f"<= {limit:.3g}", ratio <= limit,
                     f"{costs[cost]:.2f} ns against {costs[base]:.2f} ns")

    print("The C client (CPU time a call)")
    are_met = all([
        compare("Disabled, against an empty loop turn", "disabled", "empty", MAX_EMPTY_TURNS),
        compare("Enabled, against an LTTng-UST tracepoint", "enabled", "lttng", MAX_SHARE_OF_LTTNG),
        compare("Enabled, against clock_gettime", "enabled", "clock", MAX_CLOCK_READINGS),
    ])
    for what, cost in [("Above the detail level", "above_level"), ("In a disabled category", "category_off"),
                       ("Enabled and flat out, the caller", "flood"),
                       ("Enabled and flat out, the background thread", "background")]:
        show(what, f"{costs[cost]:.1f} ns")
    show("Events that arrived", "all", f"{costs['reported']:,} by seqview, {costs['traced']:,} by LTTng")
    return are_met
