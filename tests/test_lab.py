import json
import subprocess
import sys
from unittest import mock

import nbformat
import numpy as np
import pytest
import torch
from torch.distributions import Normal

import aeviz
from aeviz import lab
from aeviz.analysis.manifold import steps
from aeviz.lab import pictures, solutions
from aeviz.model import bottlenecks, terms
from tests.commands import command
from tests.lab_answers import RIGHT, WRONG


def test_the_solutions_are_what_the_package_computes(generator):
    mu, log_var, x = torch.randn(3, 5, 4, generator=generator)
    assert torch.allclose(solutions.kl(mu, log_var), terms.rate(Normal(mu, (log_var / 2).exp())))
    assert torch.allclose(solutions.reconstruction(mu, x.sigmoid()), terms.bernoulli_nll(mu, x.sigmoid()))
    assert torch.allclose(solutions.sparsity_penalty(x.sigmoid(), 0.1), terms.sparsity_penalty(x, 0.1))
    assert torch.equal(solutions.top_k(x, 2), bottlenecks.top_k(x, 2))
    assert torch.allclose(solutions.manifold_grid(5)[:5, 1], steps(5), atol=1e-6)
    assert solutions.iwae_bound(torch.tensor([[1.0], [3.0]]).log()).exp().item() == pytest.approx(2)


@pytest.mark.parametrize(("task", "number"), [(task, n) for task in RIGHT for n in range(len(RIGHT[task]))])
def test_a_right_answer_passes(task, number):
    result = lab.check(task, RIGHT[task][number])
    assert result.passed, result.message


@pytest.mark.parametrize(("task", "number"), [(task, n) for task in WRONG for n in range(len(WRONG[task]))])
def test_a_wrong_answer_has_its_mistake_named(task, number):
    words, function = WRONG[task][number]
    result = lab.check(task, function)
    assert not result.passed
    assert words in result.message


@pytest.mark.parametrize("task", lab.TASKS)
def test_no_known_mistake_passes_or_goes_unnamed(task):
    for name, mistake in list(lab.TASKS[task].mistakes.items())[:45]:  # the rest of vae_loss's are pairs of these
        assert name.lower() in lab.check(task, mistake).message.lower()


@pytest.mark.parametrize(
    ("task", "function", "words"),
    [
        ("kl", lambda mu, log_var: 1 / 0, "ZeroDivisionError"),
        ("kl", lambda mu: mu, "TypeError"),
        ("kl", lambda mu, log_var: sys.exit(), "SystemExit"),
        ("kl", lambda mu, log_var: None, "returns nothing"),
        ("kl", lambda mu, log_var: {"kl": mu}, "returns a dict"),
        ("reparameterize", lambda mu, log_var: (mu, log_var), "returns a tuple"),
        ("kl", torch.zeros(3), "without calling it"),
        ("elbo", solutions.kl, "no such task"),
    ],
)
def test_check_does_not_raise(task, function, words):
    assert words in lab.check(task, function).message


def test_check_leaves_her_random_numbers_and_works_without_gradients():
    before = torch.get_rng_state()
    with torch.inference_mode():
        assert lab.check("reparameterize", solutions.reparameterize)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.slow
@pytest.mark.parametrize("task", [task for task in lab.TASKS if task != "vae_loss"])  # which draws as the two parts do
def test_a_wrong_answer_shows_another_picture_than_the_right_one(task):
    with mock.patch.object(pictures, "BRIEF", pictures.BRIEF.but(steps=8)):
        panels = pictures.picture(lab.TASKS[task], WRONG[task][0][1]).axes
    yours, right = (axes.images[0].get_array() if axes.images else axes.lines[-1].get_ydata() for axes in panels)
    assert np.abs(np.subtract(yours, right)).max() > 0.05


def test_a_notebook_shows_the_picture_of_a_wrong_answer_only():
    assert "<img" in lab.check("top_k", WRONG["top_k"][0][1])._repr_html_()
    assert "<img" not in lab.check("top_k", solutions.top_k)._repr_html_()


@pytest.fixture
def folder(tmp_path):
    command("lab", tmp_path / "lab", check=True)
    return tmp_path / "lab"


def test_the_starter_holds_no_solution_and_is_never_written_over(folder):
    notebook = nbformat.read(folder / "lab.ipynb", 4)
    nbformat.validate(notebook)
    assert "randn_like" not in json.dumps(notebook)
    assert "may hold someone's work" in command("lab", folder).stderr


@pytest.mark.slow
def test_the_starter_ends_with_her_own_vae_on_show(folder, mnist):
    names = {}
    with mock.patch.object(aeviz, "show", create=True) as show:
        for cell in nbformat.read(folder / "lab.ipynb", 4).cells:
            if cell.cell_type == "code":
                exec(cell.source.replace("1.0, 3000", "1.0, 150"), names)
                names |= {task: each.solution for task, each in lab.TASKS.items()}
    [model], x = show.call_args.args, mnist[:200].images
    assert model.variational
    assert (model.reconstruct(x) - x).square().mean() < 0.9 * x.var(0).mean()


@pytest.mark.slow
def test_otter_makes_the_assignment_and_marks_a_submission(folder):
    def otter(*arguments):
        ran = subprocess.run([sys.executable, "-m", "otter", *arguments], cwd=folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr

    otter("assign", "--no-run-tests", "instructor/lab.ipynb", "dist")
    assert "randn_like" not in (folder / "dist/student/lab.ipynb").read_text("utf-8")
    answers = (folder / "dist/autograder/lab.ipynb").read_text("utf-8")
    (folder / "handed-in.ipynb").write_text(answers.replace("- log_var).sum(1)", "- log_var).mean(1)"), "utf-8")
    otter("run", "-a", *map(str, folder.glob("dist/autograder/*.zip")), "handed-in.ipynb")
    marks = {each["name"]: each for each in json.loads((folder / "results.json").read_text("utf-8"))["tests"]}
    assert {task: marks[task]["score"] for task in lab.TASKS} == dict.fromkeys(lab.TASKS, 1) | {"kl": 0, "vae_loss": 0}
    assert "averaged over the latents" in marks["kl"]["output"]
