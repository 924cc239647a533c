import pytest
import torch
from torch import nn

from pix2act.errors import Pix2ActError
from pix2act.models.optimization.settings import Optimization


def create_model():
    torch.manual_seed(0)
    return nn.Sequential(nn.Embedding(20, 32), nn.Linear(32, 32), nn.LayerNorm(32))


def run_step(model, optimizer):
    """Returns the flattened parameters after one update, whose gradients are computed in the closure."""

    @torch.enable_grad()  # as on Lightning's closure
    def compute_loss():
        optimizer.zero_grad()
        loss = model(torch.arange(20))[:, 0].sum()
        loss.backward()
        return loss

    optimizer.step(closure=compute_loss)
    return nn.utils.parameters_to_vector(model.parameters()).detach()


@pytest.mark.parametrize("algorithm", ["muon", "adamw", "adafactor"])
@pytest.mark.parametrize("learning_rate", [0.0, 0.01])
def test_unscaled_weight_decay_shrinks_every_parameter_at_any_learning_rate(algorithm, learning_rate):
    results = []
    for decay in (0.0, 0.25):
        model = create_model()
        results.append(
            run_step(model, Optimization(algorithm, learning_rate, unscaled_weight_decay=decay).create_optimizer(model))
        )
    torch.testing.assert_close(results[1], 0.75 * results[0])


def test_unscaled_weight_decay_is_read_from_the_parameter_groups_at_each_step():
    model = create_model()
    optimizer = Optimization("adafactor", 0.0, unscaled_weight_decay=0.25).create_optimizer(model)
    initial = run_step(model, optimizer)
    state = optimizer.state_dict()
    for group in state["param_groups"]:
        del group["unscaled_weight_decay"]
    optimizer.load_state_dict(state)
    assert torch.equal(run_step(model, optimizer), initial)
    for group in optimizer.param_groups:
        group["unscaled_weight_decay"] = 0.5
    assert torch.equal(run_step(model, optimizer), initial / 2)


def test_a_parameter_without_a_gradient_does_not_decay():
    model = create_model()
    model.unused = nn.Parameter(torch.ones(3))
    run_step(model, Optimization(unscaled_weight_decay=0.25).create_optimizer(model))
    assert model.unused.tolist() == [1, 1, 1]


@pytest.mark.parametrize("decay", [-0.1, 1.0, float("nan")])
def test_an_out_of_range_unscaled_weight_decay_is_rejected(decay):
    with pytest.raises(Pix2ActError, match="unscaled_weight_decay must be in"):
        Optimization(unscaled_weight_decay=decay)
