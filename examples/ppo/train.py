"""Train a policy against `greedy` with PPO, and write it as a bot. It needs the extra `train`.

Usage: python examples/ppo/train.py FOLDER [--updates N]
"""

import argparse
import shutil
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from network import forward, new_weights

from handfoot_rl import FIELDS, vector_env

GAMES, STEPS, BATCH = 512, 64, 1024  # each update learns from GAMES * STEPS choices, BATCH at a time
DISCOUNT, TRACE, CLIP, ENTROPY = 0.995, 0.9, 0.2, 0.01


@jax.jit
def choose(weights, seen, key):
    scores, values = forward(jnp, weights, seen["observation"], seen["action_mask"])
    chances = jax.nn.softmax(scores)
    below = chances.cumsum(axis=1)
    actions = jnp.argmax(
        (below >= jax.random.uniform(key, (GAMES, 1)) * below[:, -1:]) & (chances > 0), axis=1
    )
    return actions, chances[jnp.arange(GAMES), actions], values


def loss(weights, observations, masks, actions, old_chances, advantages, returns):
    scores, values = forward(jnp, weights, observations, masks)
    logs = jax.nn.log_softmax(scores)
    ratio = jnp.exp(logs[jnp.arange(BATCH), actions]) / old_chances
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = jnp.minimum(ratio * advantages, ratio.clip(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(jnp.exp(logs) * logs).sum(axis=1)
    return ((values - returns) ** 2 - gain - ENTROPY * entropy).mean()


def lead_on_table(seen):
    """Return the team's lead in thousands of points. Rewarding its changes gives credit at once."""
    observation = seen["observation"]
    return 5 * (observation[:, FIELDS["our_scores"].start] - observation[:, FIELDS["their_scores"].start])


def play(env, seen, weights, key):
    """Play STEPS steps. Return the arrays for the loss, the margins of rounds, and the next view."""
    rows, margins, keys = [], [], jax.random.split(key, STEPS)
    for step in range(STEPS):
        actions, chances, values = map(np.asarray, choose(weights, seen, keys[step]))
        after, margin, _, _, _ = env.step(actions)
        goes_on = margin == 0  # each round is learned as an episode of its own
        rewards = margin + goes_on * lead_on_table(after) - lead_on_table(seen)
        rows.append((seen["observation"], seen["action_mask"], actions, chances, values, rewards, goes_on))
        margins.extend(margin[~goes_on])
        seen = after
    *choices, values, rewards, goes_on = map(np.array, zip(*rows, strict=True))
    advantages, advantage, next_value = np.zeros_like(values), 0, np.asarray(choose(weights, seen, key)[2])
    for step in reversed(range(STEPS)):  # generalised advantage estimation
        advantage = rewards[step] + DISCOUNT * goes_on[step] * (next_value + TRACE * advantage) - values[step]
        advantages[step], next_value = advantage, values[step]
    return [np.concatenate(array) for array in (*choices, advantages, advantages + values)], margins, seen


def train(updates):
    rate = optax.linear_schedule(3e-3, 0, updates * GAMES * STEPS // BATCH)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(rate))

    @jax.jit
    def learn(weights, state, batch):
        changes, state = optimiser.update(jax.grad(loss)(weights, *batch), state)
        return optax.apply_updates(weights, changes), state

    env = vector_env(GAMES, seed=0, reward="points", opponent="greedy")
    rng, margins = np.random.default_rng(0), []
    weights, (seen, _) = new_weights(rng), env.reset()
    state = optimiser.init(weights)
    for update in range(1, updates + 1):
        arrays, ended, seen = play(env, seen, weights, jax.random.key(update))
        for rows in rng.permutation(GAMES * STEPS).reshape(-1, BATCH):
            weights, state = learn(weights, state, [array[rows] for array in arrays])
        margins += ended
        if update % 20 == 0:
            print(
                f"{update * GAMES * STEPS:>11,} steps: {1000 * np.mean(margins):+5.0f} points a round",
                flush=True,
            )
            margins = []
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a new folder for the bot")
    parser.add_argument("--updates", type=int, default=100, help="how long to train (default: 100)")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists already")
    trained = train(arguments.updates)
    arguments.folder.mkdir(parents=True)
    np.savez(arguments.folder / "weights.npz", **trained)
    for name in ("main.py", "network.py"):
        shutil.copy(Path(__file__).with_name(name), arguments.folder)
    (arguments.folder / "bot.toml").write_text('language = "Python"\nrun = ["python", "main.py"]\n')
    print(f"Wrote the bot. To play it: handfoot match {arguments.folder} greedy")
