"""`aeviz words`, on a tiny language model with random weights."""

import json
import shutil
import zipfile

import pytest
import torch

import aeviz
from aeviz.errors import AevizError
from aeviz.store.cards import read_card
from aeviz.training import dictionary as sparse
from aeviz.training.losses import Batch, dictionary, reconstruction
from aeviz.words import run
from aeviz.words.activations import Activations
from aeviz.words.excerpts import BEFORE, Excerpts
from aeviz.words.language_model import LanguageModel
from aeviz.words.probe import Probe
from aeviz.words.quality import loss_measures
from aeviz.words.recordings import RECORDING, SHIPPED_RECORDING, read_recording
from aeviz.words.text import Text
from tests.apps import hosting
from tests.commands import command
from tests.language import story, tiny_dictionary
from tests.listings import run_lines

CPU = torch.device("cpu")
slow = pytest.mark.slow  # importing transformers takes seconds


def letters(text):
    return list(text.encode())


def spelled(passages):
    return bytes(passages.flatten().tolist()).decode()


def opened(tmp_path, content):
    (path := tmp_path / "text.txt").write_bytes(content)
    return Text.open(path)


@pytest.mark.parametrize(
    "saved",
    [
        story(600).encode("utf-8-sig"),
        story(600).replace("\n", "\r\n\r\n").encode(),
        story(600).replace(" ", " \n\t").encode("utf-16"),
    ],
    ids=["bom", "crlf", "wrapped utf-16"],
)
def test_a_text_is_the_same_however_it_was_saved(saved, tmp_path):
    passages, fraction = opened(tmp_path, saved).passages(letters, 1, 10**6)
    assert spelled(passages) == " " + " ".join(story(600).split())
    assert fraction == 1


def test_a_long_text_is_sampled_from_start_to_end(tmp_path):
    text = opened(tmp_path, b"".join(bytes([letter, 32]) * 20_000 for letter in b"abcdefghij"))
    passages, fraction = text.passages(letters, 64, 160_000)
    assert 150_000 < passages.numel() <= 160_000
    assert set(spelled(passages)) == set("abcdefghij ")
    assert fraction == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b" \r\n", "is empty"), (b"PK\3\4\0\0" * 9, "binary"), ("café".encode("cp1252"), "UTF-8")],
)
def test_what_is_no_text_is_refused_before_the_model_is_looked_for(content, message, tmp_path):
    (tmp_path / "text").write_bytes(content)
    assert message in command("words", "no/such-model", tmp_path / "text").stderr


def sparse_data(count, generator):
    """Sums of 3 of 48 directions in 24 dimensions, and those directions."""
    directions = torch.nn.functional.normalize(torch.randn(48, 24, generator=generator))
    chosen = torch.rand(count, 48, generator=generator).topk(3).indices
    return (directions[chosen] * (1 + torch.rand(count, 3, 1, generator=generator))).sum(1), directions


def trained(x, **changes):
    recipe = run.dictionary_recipe("test", x.shape[1], len(x), 64, 3).but(kind="vector", batch_size=256, **changes)
    return aeviz.train(recipe, data=x, device="cpu")


def test_decoding_sparsely_gives_the_dense_loss_and_gradients(generator):
    x, _ = sparse_data(256, generator)
    model, batch = trained(x, steps=3), Batch(x, None, x, generator, len(x))
    losses = [loss(model, batch, 0.9)["loss"] for loss in (dictionary, reconstruction)]
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(loss, list(model.parameters())) for loss in losses))


def test_a_dictionary_finds_the_directions_that_made_the_data(generator):
    x, directions = sparse_data(4096, generator)
    found = torch.nn.functional.normalize(sparse.parts_of(trained(x, steps=400, learning_rate=2e-2))[2].weight.T)
    assert ((directions @ found.T).amax(1) > 0.9).float().mean() > 0.85


def test_dead_units_are_revived(generator):
    x, _ = sparse_data(256, generator)
    model, batch = trained(x, steps=30), Batch(x, None, x, generator, len(x))
    sparse.parts_of(model)[1].bias.data[:8] = -100
    dead = [float(dictionary(model, batch, (step % 20 + 0.5) / 30)["dead"]) for step in range(40)]
    assert max(dead) >= 8 / 64
    assert (model.encode(x)[:, :8] != 0).any(0).all()


def test_the_pages_lines_are_the_dictionary(generator):
    x, _ = sparse_data(64, generator)
    model = trained(x, steps=3)
    (mean, encoder, decoder), scaled = sparse.parts_of(model), model.scaling.inputs(x)
    weights = {"W": encoder.weight, "b": encoder.bias, "D": decoder.weight, "c": decoder.bias}
    lines = run_lines("words", "sentence", x=scaled, mean=mean, k=3, **weights)
    torch.testing.assert_close(model.scaling.examples(lines["x_hat"]), model.reconstruct(x))
    layer = torch.nn.Identity()
    run_lines("words", "steer", layer=layer, a=2, j=5, D=decoder.weight)
    torch.testing.assert_close(layer(scaled), scaled + 2 * decoder.weight[:, 5])


def test_excerpts_are_those_of_a_search_through_everything(generator):
    activations, words = torch.rand(12 * 8, 5, generator=generator), torch.randint(7, (12, 8), generator=generator)
    excerpts = Excerpts(5, words)
    for start in range(0, 96, 16):
        excerpts.add(start, activations[start : start + 16])
    best_of_passages = activations.view(12, 8, 5).amax(1).T.topk(6).values
    best_of_words = torch.stack([activations[words.flatten() == word].amax(0) for word in range(7)], 1).topk(5).values
    assert torch.equal(excerpts.strongest.values, best_of_passages)
    assert torch.equal(excerpts.varied.values, best_of_words)
    assert torch.equal(excerpts.spread.values, activations.T.gather(1, excerpts.spread.positions))
    assert excerpts.spread.values.mean(0).tolist() == pytest.approx([0.7, 0.5, 0.3, 0.15], abs=0.05)
    at = int(excerpts.strongest.positions[0, 0])
    passage = activations[at - at % 8 : at + 1, 0]
    assert excerpts.strongest.around[0, 0, : BEFORE + 1].tolist() == [0] * (BEFORE - at % 8) + passage.tolist()


def test_the_shipped_recording_is_small_and_meets_the_targets():
    measures = read_recording(SHIPPED_RECORDING)["measures"]
    assert SHIPPED_RECORDING.stat().st_size <= 3 * 2**20
    assert measures["loss_recovered"] >= 0.9
    assert measures["dead_units"] < 0.05
    assert measures["variance_explained"] > measures["pca_variance_explained"]


def test_the_pages_claims_hold_for_the_shipped_recording():
    recording = read_recording(SHIPPED_RECORDING)

    def words_of(places):
        return [recording["vocabulary"][recording["tokens"][at]].strip() for at, percent, _ in places if percent >= 50]

    def on_one_word(kind):
        units = recording[kind]["strongest"]
        return sum(len({word.lower() for word in words_of(places[:3])}) == 1 for places in units) / len(units)

    evening = recording["sentences"][0][1]
    assert evening["text"] == " evening"
    assert {"evening", "night", "Sunday"} <= set(words_of(recording["features"]["varied"][432]))
    assert 432 in evening["features"]
    assert on_one_word("random") > 0.5
    assert on_one_word("features") > 2 * on_one_word("neurons")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return tiny_dictionary(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def language_model(made):
    return LanguageModel.load(str(made.model), None, CPU)


@pytest.fixture
def activations(made, language_model, tmp_path):
    passages, _ = Text.open(made.text).passages(language_model.tokens, 64, 10**6)
    activations = Activations(tmp_path / "rows", passages, language_model.width)
    activations.collect(language_model, lambda *_: None)
    return activations


@slow
def test_the_command_saves_an_ordinary_model_and_says_how_to_open_it(made, activations):
    model, measures = aeviz.load(made.folder, "cpu"), read_card(made.folder).measures
    x = activations.splits("")[1].values
    explained = 1 - (model.reconstruct(x) - x).square().sum() / (x - x.mean(0)).square().sum()
    assert (model.kind.name, model.recipe.bottleneck) == ("vector", "topk")
    assert measures["variance_explained"].value == pytest.approx(float(explained), abs=1e-4)
    assert explained > measures["pca_variance_explained"].value
    assert "/words?dictionary=tiny" in made.said
    assert not list(made.home.glob("interrupted/*"))


@slow
def test_activations_are_the_layers_own_behind_a_start_token(language_model, activations):
    tokens = activations.passages[20].long()
    with torch.no_grad():
        states = language_model.network(torch.cat([torch.tensor([0]), tokens])[None], output_hidden_states=True)
    found = activations.rows(activations.positions(torch.tensor([20])))
    torch.testing.assert_close(found, states.hidden_states[1][0, 1:])
    expected = torch.nn.functional.cross_entropy(states.logits[0, 1:-1], tokens[1:])
    assert language_model.loss(tokens[None], found[None]) == pytest.approx(float(expected), abs=1e-5)


@slow
def test_held_out_and_huge_activations_are_not_trained_on(made, language_model, activations):
    huge = int(activations.positions(activations.held_out)[3])
    with activations.path.open("r+b") as file:
        for position in (7, huge):
            file.seek(4 * activations.width * position)
            file.write(torch.full([activations.width], 9.0).numpy().tobytes())
    train, test = activations.splits("")
    assert len(train) + len(test) == activations.passages.numel() - 2
    assert max(train.values[:].max(), test.values.max()) < 9
    assert not torch.isin(train.values.positions, activations.positions(activations.held_out)).any()
    measures = loss_measures(language_model, aeviz.load(made.folder, "cpu"), activations, lambda *_: None)
    assert measures["huge_activations"].value == pytest.approx(2 / activations.passages.numel(), rel=1e-3)


def test_training_reads_the_activations_a_batch_at_a_time(tmp_path, monkeypatch):
    passages = torch.randint(300, (600, 64), generator=torch.Generator().manual_seed(0))
    activations = Activations(tmp_path / "rows", passages, 16)
    activations.path.write_bytes(torch.randn(passages.numel(), 16).numpy().tobytes())
    monkeypatch.setattr("aeviz.model.memory.BATCH_BYTES", 2**20)
    sizes, read = [], activations.rows
    monkeypatch.setattr(activations, "rows", lambda positions: sizes.append(len(positions)) or read(positions))
    aeviz.train(run.dictionary_recipe("t", 16, 10**5, 32).but(steps=2), data=activations.splits("")[0], device="cpu")
    assert max(sizes) < passages.numel() / 7


@slow
def test_a_stopped_run_goes_on_to_the_same_dictionary(made, home, monkeypatch):
    arguments, calls = ("words", made.model, made.text, "--name", "tiny"), []
    monkeypatch.setattr(run, "MIN_STEPS", made.steps)
    collect = LanguageModel.activations

    def counted(self, passages):
        if passages.shape == (16, 64) and len(calls) in stops:
            stops.remove(len(calls))
            raise KeyboardInterrupt
        calls.extend([passages] * (passages.shape == (16, 64)))
        return collect(self, passages)

    stops = [1, 4]  # within the random network's activations, and within the trained one's
    monkeypatch.setattr(LanguageModel, "activations", counted)
    first, second, last = (command(*arguments) for _ in range(3))
    assert (first.returncode, second.returncode, last.returncode) == (130, 130, 0)
    assert "Resuming" in last.stderr
    assert len(calls) == 6
    assert (home / "models/tiny" / RECORDING).read_bytes() == (made.folder / RECORDING).read_bytes()


@slow
@pytest.mark.parametrize(
    ("config", "flags", "message"),
    [
        ({}, ["--layer", "3"], "has no layer 3. Its layers are 1 to 2."),
        ({"model_type": "bert", "architectures": ["BertForMaskedLM"]}, [], "BertForMaskedLM, not a causal language"),
        ({"model_type": "t5"}, [], "not a causal language model"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, [], "never runs a model's code"),
        ({"n_layer": 3}, [], "lacks weights"),
        ({}, ["--k", "9", "--features", "8"], "k cannot exceed"),
    ],
)
def test_a_wrong_model_or_setting_is_refused_before_any_work(config, flags, message, made, home, tmp_path):
    folder = shutil.copytree(made.model, tmp_path / "model")
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    ran = command("words", folder, made.text, *flags, input="y\n")
    assert message in ran.stderr
    assert ran.returncode == 1
    assert not (tmp_path / "ran").exists()
    assert not (home / "interrupted").exists()


@slow
def test_no_network_is_named_as_the_cause(made, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(AevizError, match="Hugging Face cannot be reached"):
        LanguageModel.load("nobody/nothing", None, CPU)


@slow
def test_steering_adds_the_features_direction_and_nothing_else(made, language_model):
    probe = Probe(language_model, aeviz.load(made.folder, "cpu"), 1e9)
    prompt = probe.tokens("The captain")
    plain, at_zero, steered = probe.steer(prompt, [(3, 0.0), (3, 500.0)], 1)
    assert plain == at_zero
    assert steered != plain
    assert probe.steer(prompt, [], 2) != [plain]
    column = sparse.parts_of(probe.dictionary)[2].weight[:, 3] * probe.dictionary.kind.scale[0]
    torch.testing.assert_close(probe.directions(torch.tensor([3]))[0], column, atol=1e-6, rtol=1e-3)


@slow
def test_a_direction_promotes_the_token_that_it_points_at(language_model):
    embeddings = language_model.network.get_output_embeddings().weight.detach()
    among = torch.arange(10, 20)
    assert language_model.promoted(embeddings[among], among, 1).flatten().tolist() == list(range(10))


@slow
def test_the_app_reads_and_steers_live_as_it_was_recorded(made):
    recording = read_recording(made.folder / RECORDING)
    sentence, steering = recording["sentences"][0], recording["steering"]
    feature = steering["features"][0]
    asked = {
        "text": steering["prompt"],
        "feature": feature,
        "amount": recording["features"]["peaks"][feature],
        "seed": 1,
    }
    with hosting(made.home) as host:
        assert host.json("words/index.json") == {"own": ["tiny"], "isLive": True}
        assert host.json("api/models/tiny/words/read", {"text": "".join(each["text"] for each in sentence)}) == sentence
        assert host.json("api/models/tiny/words/steer", asked) == [steering["texts"][1][row] for row in (0, 2)]
        assert "the limit is 64" in host.json("api/models/tiny/words/read", {"text": "rain " * 99})["error"]
        assert "no feature" in host.json("api/models/tiny/words/steer", asked | {"feature": 999})["error"]


@slow
def test_the_text_stays_home(made, home, tmp_path):
    shutil.copytree(made.home, home)
    with hosting(home) as host:
        host.ask("api/models/tiny/shared", "true")
        visitor = host.visitor()
        assert "tiny" in visitor.models()
        assert visitor.json("words/index.json")["own"] == []
        assert visitor.status("api/models/tiny/words") == 404
        assert visitor.status("api/models/tiny/words/read", {"text": "rain"}) == 404
    command("download", "tiny", cwd=tmp_path, check=True)
    with zipfile.ZipFile(tmp_path / "tiny.zip") as archive:
        sent = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    assert not [
        secret for secret in (RECORDING, "Zanzibar", made.text.stem, made.model.name) if secret.encode() in sent
    ]
