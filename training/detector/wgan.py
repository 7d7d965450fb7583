"""WGAN-GP, the paper's generative comparison: source inputs are redrawn to look like the target's."""

import torch
from torch import Tensor, nn

_BATCH, _CRITIC_STEPS, _PENALTY = 64, 5, 10.0


def translated(source: Tensor, target: Tensor, steps: int) -> Tensor:
    """Each source input after a generator that was trained for `steps` steps of its critic."""
    flat, wanted = source.flatten(1), target.flatten(1)
    width = flat.shape[1]
    generator = nn.Sequential(nn.Linear(width, 128), nn.ReLU(), nn.Linear(128, width))
    critic = nn.Sequential(nn.Linear(width, 128), nn.LeakyReLU(0.2), nn.Linear(128, 1))
    redraw, criticise = (torch.optim.Adam(part.parameters(), 1e-4, betas=(0.0, 0.9)) for part in (generator, critic))
    for step in range(steps):
        drawn, real = (rows[torch.randint(len(rows), (_BATCH,))] for rows in (flat, wanted))
        made = drawn + generator(drawn)
        between = torch.lerp(real, made.detach(), torch.rand(_BATCH, 1)).requires_grad_()
        [slope] = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
        criticise.zero_grad()
        (critic(made.detach()) - critic(real) + _PENALTY * (slope.norm(dim=1, keepdim=True) - 1) ** 2).mean().backward()
        criticise.step()
        if step % _CRITIC_STEPS == 0:
            redraw.zero_grad()
            (-critic(made).mean()).backward()
            redraw.step()
    with torch.no_grad():
        return (flat + generator(flat)).view_as(source)
