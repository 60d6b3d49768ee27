import pytest
from django.urls import reverse

from modelserver.jobs.models import Job
from modelserver.jobs.runner import run_job
from tests.jobs.conftest import api_for


@pytest.fixture
def chosen(release):
    def succeeded(accuracy, **settings):
        results = {"train": {"validation": accuracy / 2}}
        done = {"status": "succeeded", "accuracy": accuracy, "results": results}
        return Job.objects.create(release=release, **done, **settings).pk

    whole = [succeeded(accuracy, seed=seed) for seed, accuracy in enumerate([0.6, 0.7, 0.8])]
    whole.append(succeeded(0.8, seed=2, thorough=True))
    others = [succeeded(0.5, without=["slots"]), Job.objects.create(release=release).pk]
    return {"job": whole + others}


def test_the_seeds_of_a_setting_are_a_mean_and_a_spread(chosen):
    answer = api_for("Researchers").get("/api/jobs/compare/", chosen).json()
    whole, ablated = answer["settings"]
    assert [job["id"] for job in answer["jobs"]] == chosen["job"]
    assert (whole["label"], ablated["label"]) == ("without nothing", "without slots")
    assert whole["jobs"] == chosen["job"][:4]
    expected = {"mean": 0.7, "sd": 0.1, "lowest": 0.6, "highest": 0.8, "seeds": 3}
    assert whole["test"] == pytest.approx(expected)
    assert whole["validation"]["mean"] == pytest.approx(0.35)
    assert (ablated["test"]["mean"], ablated["test"]["sd"]) == (0.5, None)


def test_the_console_shows_the_same(chosen, admin_client):
    page = admin_client.get(reverse("admin:jobs_job_compare"), chosen).text
    assert "70.0% ±&nbsp;10.0" in page and "without slots" in page and "Queued" in page


def test_another_code_version_is_another_setting(chosen):
    Job.objects.filter(pk=chosen["job"][0]).update(code_version="old")
    answer = api_for("Researchers").get("/api/jobs/compare/", chosen).json()
    assert [setting["test"]["seeds"] for setting in answer["settings"]] == [1, 2, 1]


def test_a_bad_choice_is_explained(job, admin_client):
    for route, ids, status, words in [
        ("compare", [], 400, "Tick from 1 to 32"),
        ("compare", ["x"], 400, "Tick from"),
        ("compare", [10**30], 400, "Tick from"),
        ("compare", range(1, 34), 400, "Tick from"),
        ("compare", [job.pk, job.pk + 1], 409, f"no job {job.pk + 1}"),
        ("compare-reports", [job.pk], 409, "None of these jobs has a report"),
    ]:
        query = {"job": list(ids)}
        assert admin_client.get(f"/api/jobs/{route}/", query).status_code == status
        page = reverse(f"admin:jobs_job_{route.replace('-', '_')}")
        assert words in admin_client.get(page, query, follow=True).text


def test_a_jobs_page_has_its_card_and_frames_its_report(script, job, admin_client):
    run_job(job.pk)
    page = admin_client.get(reverse("admin:jobs_job_change", args=[job.pk]))
    link = reverse("admin:jobs_job_report", args=[job.pk])
    assert "Trained from step 0." in page.text and f'src="{link}?"' in page.text
    assert f"{reverse('published')}?job={job.pk}" in page.text
    assert "frame-src 'self'" in page["Content-Security-Policy"]
    framed, saved = admin_client.get(link), admin_client.get(link, {"download": ""})
    assert framed.getvalue() == saved.getvalue() == b"<p>Trained from step 0."
    assert [one["Content-Disposition"][:6] for one in (framed, saved)] == ["inline", "attach"]
    assert framed["Content-Security-Policy"].startswith("sandbox; default-src 'none'")


def test_a_report_of_another_format_is_named(script, job, admin_client):
    run_job(job.pk)
    answer = admin_client.get("/api/jobs/compare-reports/", {"job": job.pk})
    assert (answer.status_code, str(job) in answer.json()["detail"]) == (409, True)
