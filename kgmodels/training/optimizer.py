"""SGD, Adagrad and Adam through PyTorch's fused kernels, on whole tensors or on touched rows.

The classes of `torch.optim` cannot update rows alone, and the first one made imports the compiler,
which takes over a second.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.optim.adagrad import adagrad
from torch.optim.adam import adam

from kgmodels.config.training import MOMENTS
from kgmodels.kernels import is_worth_compiling
from kgmodels.kernels.rows import add_rows, sum_by_id
from kgmodels.training.gradients import RowGradient

_ADAGRAD_EPSILON = 1e-10
_WARM_UP_STEPS = 20


class Optimizer:
    def __init__(
        self, parameters: Mapping[str, Tensor], kind: str, rate: float, weight_decay: float = 0
    ) -> None:
        """`weight_decay` is AdamW's."""
        self._parameters, self._kind, self._weight_decay = parameters, kind, weight_decay
        self.rate = rate
        self.state: dict[str, Tensor] = {}
        for name, tensor in self._parameters.items():
            self.state[f"{name}.steps"] = tensor.new_zeros(())
            self.state |= {f"{name}.{m}": torch.zeros_like(tensor) for m in MOMENTS[self._kind]}

    def step(self) -> None:
        """Apply the gradients that autograd has left, and clear them."""
        for name, parameter in self._parameters.items():
            if parameter.grad is not None:
                self.update(name, parameter.grad.to_dense())
                parameter.grad = None

    def update(self, name: str, gradient: Tensor | RowGradient) -> None:
        tensors = [self._parameters[name].detach()]
        tensors += [self.state[f"{name}.{moment}"] for moment in MOMENTS[self._kind]]
        if isinstance(gradient, Tensor):
            self._step(name, gradient.contiguous(), *tensors)
        elif self._kind == "sgd":
            add_rows(tensors[0], gradient.ids, torch.cat(gradient.parts).mul_(-self.rate))
        elif self._kind == "adagrad" and any(map(is_worth_compiling, gradient.parts)):
            from kgmodels.kernels.adagrad_cpu import update_rows

            weights, squares = tensors
            update_rows(weights, squares, gradient.ids, gradient.parts, self.rate, _ADAGRAD_EPSILON)
        else:
            ids, summed = sum_by_id(gradient.ids, torch.cat(gradient.parts))
            touched = [tensor.index_select(0, ids) for tensor in tensors]
            self._step(name, summed, *touched)
            for tensor, rows in zip(tensors, touched, strict=True):
                tensor.index_copy_(0, ids, rows)

    def _step(self, name: str, gradient: Tensor, weights: Tensor, *moments: Tensor) -> None:
        steps = [self.state[f"{name}.steps"]]
        if self._kind == "sgd":
            weights.sub_(gradient, alpha=self.rate)
        elif self._kind == "adagrad":
            adagrad(
                [weights],
                [gradient],
                [moments[0]],
                steps,
                fused=True,
                lr=self.rate,
                weight_decay=0,
                lr_decay=0,
                eps=_ADAGRAD_EPSILON,
                maximize=False,
            )
        else:
            adam(
                [weights],
                [gradient],
                [moments[0]],
                [moments[1]],
                [],
                steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self.rate,
                weight_decay=self._weight_decay,
                decoupled_weight_decay=bool(self._weight_decay),
                eps=1e-8,
                maximize=False,
            )


def descend(
    network: nn.Module, loss: Callable[[Tensor], Tensor], batches: Sequence[Tensor], rate: float
) -> Iterator[float]:
    """AdamW for a small network, with a rate that rises briefly and then falls to nothing."""
    optimizer = Optimizer(dict(network.requires_grad_().named_parameters()), "adam", rate, 0.1)
    for step, batch in enumerate(batches):
        loss(batch).backward()
        optimizer.rate = rate * min((step + 1) / _WARM_UP_STEPS, 1 - step / len(batches))
        optimizer.step()
        yield step / len(batches)
