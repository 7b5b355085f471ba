from cellrole_backend.studio.live.inbox import Hint, Inbox


def test_a_burst_becomes_one_hint_that_is_due_when_the_first_was():
    inbox = Inbox()
    for hint in (Hint(tasks={1}, due=5), Hint(tasks={2}, annotations={9}, due=6), Hint(retrain=True, due=7)):
        inbox.put(hint)
    assert inbox.due == 5
    assert inbox.take() == Hint(tasks={1, 2}, annotations={9}, retrain=True, due=5)
    assert (inbox.due, inbox.take()) == (None, None)

    inbox.put(Hint(tasks={3}, due=8))
    assert inbox.take() == Hint(tasks={3}, due=8)


def test_submits_count_as_ahead_of_the_queue_until_they_are_served():
    inbox = Inbox()
    inbox.put(Hint(tasks={1, 2}))
    inbox.take()
    inbox.put(Hint(tasks={3}))
    assert [inbox.wait_until_behind_by(most, 0) for most in (2, 3)] == [False, True]
    inbox.note_served()
    assert [inbox.wait_until_behind_by(most, 0) for most in (0, 1)] == [False, True]
