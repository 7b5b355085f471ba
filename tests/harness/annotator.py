"""A simulated annotator, who makes the calls that Label Studio's page makes and knows the true labels."""

from contextlib import ExitStack
from functools import cache

from cellrole_backend.studio.api.login import http_client, logged_in
from cellrole_converters.labels import Labels
from cellrole_converters.roles import DEFAULT_ROLES, TABLE
from cellrole_converters.tasks.regions import in_place, label_regions, read_regions
from cellrole_converters.tasks.task import open_task

PASSWORD = "simulated-annotator"


def truth_of(sheets):
    return {(each.sha256, each.sheet.name): each.labels.rows for each in sheets}


def roles_in_result(task, result, role_set=DEFAULT_ROLES):
    return read_regions(task, result, role_set).labels.roles(in_place(task), role_set)


def sign_up(url, email, link="/user/signup/"):
    with http_client(url) as session:
        session.get(link)
        form = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
        return session.post(link, data=form)


@cache
def login_of(url, email, password):
    """Once for each person, since Label Studio takes a third of a second to check a password."""
    with logged_in(url, email, password) as session:
        return session.cookies, session.headers


class Annotator(ExitStack):
    def __init__(self, url, email, password, project, truth, role_set=DEFAULT_ROLES):
        super().__init__()
        self.session = self.enter_context(http_client(url))
        cookies, headers = login_of(url, email, password)
        self.session.cookies, self.session.headers = cookies, headers
        self.project, self.truth, self.role_set = project, truth, role_set

    def request(self, method, path, **options):
        reply = self.session.request(method, path, **options)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text[:300]}"
        return reply.json() if reply.content else None

    def action(self, name, tasks=None):
        selection = {"all": False, "included": tasks} if tasks else {"all": True, "excluded": []}
        return self.request(
            "POST", f"/api/dm/actions?id={name}&project={self.project}", json={"selectedItems": selection}
        )

    def next_task(self):
        """What "Label All Tasks" hands out."""
        return self.request("POST", f"/api/dm/actions?id=next_task&project={self.project}", json={})

    def result_for(self, handed):
        """The pre-labels, and over them each true range that mends a cell."""
        task, role_set = open_task(handed["data"]), self.role_set
        prelabels = handed["predictions"][0]["result"] if handed["predictions"] else []
        ranges = [each for each in self.truth[task.sha256, task.sheet.name] if each.label != TABLE]
        sheet = in_place(task)
        roles, truth, drawn = roles_in_result(task, prelabels, role_set), Labels.of(ranges).roles(sheet, role_set), []
        for each in ranges:
            cells, role = sheet.cells_in(each.box), role_set.position(each.label)
            if ((truth[cells] == role) & (roles[cells] != role)).any():
                roles[cells] = role
                drawn.append(each)
        return prelabels + label_regions(task, Labels.of(drawn), role_set)

    def submit(self, handed, result=None, **fields):
        prediction = handed["predictions"][0]["id"] if handed["predictions"] else None
        result = self.result_for(handed) if result is None else result
        body = {"result": result, "lead_time": 30.0, "parent_prediction": prediction, "project": self.project}
        return self.request("POST", f"/api/tasks/{handed['id']}/annotations", json=body | fields)

    def skip(self, handed):
        return self.submit(handed, [], was_cancelled=True)

    def label(self, count=1):
        """Label the next sheets, and give the annotations."""
        return [self.submit(self.next_task()) for _ in range(count)]

    def accept(self, count=1):
        """Submit the next sheets as they are pre-labelled. Unlike a correction, that costs no seconds of training."""
        handed = (self.next_task() for _ in range(count))
        return [self.submit(each, each["predictions"][0]["result"] if each["predictions"] else None) for each in handed]
