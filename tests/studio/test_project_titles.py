from cellrole_backend.studio.projects import project
from cellrole_backend.studio.projects.project import ensure_project, project_titles


def test_titles_are_read_from_every_page(empty_rig, monkeypatch):
    studio = empty_rig.studio
    ensure_project(studio, None, f"After {empty_rig.project}", None)
    titles = project_titles(studio)
    monkeypatch.setattr(project, "TITLES_A_PAGE", min(len(titles) - 1, project.TITLES_A_PAGE))
    assert len(titles) > 1
    assert project_titles(studio) == titles
