from cellrole_backend.studio.live.inbox import Hint, Inbox


def test_a_burst_becomes_one_hint_that_serves_every_sender():
    inbox = Inbox()
    waiting = [inbox.put(hint) for hint in (Hint(tasks={1}), Hint(tasks={2}, annotations={9}), Hint(retrain=True))]
    merged = inbox.take(0)
    assert (merged.tasks, merged.annotations, merged.retrain, merged.anything) == ({1, 2}, {9}, True, False)
    assert inbox.take(0) is None

    later = inbox.put(Hint(tasks={3}))
    merged.served.set()
    assert [each.is_set() for each in (*waiting, later)] == [True, True, True, False]
