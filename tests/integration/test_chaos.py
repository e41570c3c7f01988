from tests.integration import chaos


def test_a_short_run_of_chaos_loses_nothing(home):
    tally = chaos.run(home, server_kills=5, session_kills=1, seed=1)
    assert (tally["server kills"], tally["session kills"]) == (5, 1)
    assert tally["commands"] > 0
