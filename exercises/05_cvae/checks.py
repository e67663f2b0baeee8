"""Lesson 05: what each answer is called with, and the mistakes that are known by name."""

import numpy as np
from cwvae_tf.exercises.samples import gaussian

from cwvae_tf.course.exercises import Exercise

from .solutions import effective_samples, elbo_gap, gaussian_kl, latents_for_generating


def for_elbo_gap(random: np.random.Generator) -> tuple:
    return random.dirichlet(np.ones(5)), random.uniform(0.01, 0.5, 5), random.dirichlet(np.ones(5))


def for_gaussian_kl(random: np.random.Generator) -> tuple:
    return (*gaussian(random), *gaussian(random))


def for_latents_for_generating(random: np.random.Generator) -> tuple:
    return random.normal(size=(3, 8)), random.normal(size=(3, 8)), random.normal(size=(5, 3, 4))


def for_effective_samples(random: np.random.Generator) -> tuple:
    return (random.normal(size=(3, 7)) + np.array([[-5], [-40], [-1000]]),)


EXERCISES = [
    Exercise(
        elbo_gap,
        for_elbo_gap,
        {
            "reversed KL: the average is taken under q": lambda prior, likelihood, q: elbo_gap(
                q, np.ones(5), prior * likelihood / (prior @ likelihood)
            ),
            "this is the KL to the prior: the gap is the KL to the true posterior": lambda prior, likelihood, q: (
                elbo_gap(prior, np.ones(5), q)
            ),
            "the posterior was not scaled to sum to 1": lambda prior, likelihood, q: (
                q * np.log(q / (prior * likelihood))
            ).sum(),
        },
    ),
    Exercise(
        gaussian_kl,
        for_gaussian_kl,
        {
            "reversed KL: this is KL(p || q)": lambda qm, qs, pm, ps: gaussian_kl(pm, ps, qm, qs),
            "variance for scale: the arguments are standard deviations, so square them": lambda qm, qs, pm, ps: (
                gaussian_kl(qm, qs**0.5, pm, ps**0.5)
            ),
            "one value for each dimension: add them up": lambda *four: np.transpose(
                [gaussian_kl(*(a[:, [z]] for a in four)) for z in range(4)]
            ),
            "the log is upside down: p's scale goes on top": lambda qm, qs, pm, ps: (
                gaussian_kl(qm, qs, pm, ps) + 2 * np.log(qs / ps).sum(axis=1)
            ),
            "each dimension lacks its - 1/2": lambda qm, qs, pm, ps: gaussian_kl(qm, qs, pm, ps) + qm.shape[1] / 2,
            "mean for sum: the KLs of the Z dimensions add up": lambda qm, qs, pm, ps: (
                gaussian_kl(qm, qs, pm, ps) / qm.shape[1]
            ),
        },
    ),
    Exercise(
        latents_for_generating,
        for_latents_for_generating,
        {
            "posterior used to generate: it needs the target": lambda prior, posterior, noise: latents_for_generating(
                posterior, prior, noise
            ),
            "posterior used to generate, and variance for scale": lambda prior, posterior, noise: (
                posterior[:, :4] + np.exp(posterior[:, 4:]) * noise
            ),
            "variance for scale: multiply by exp(log variance / 2)": lambda prior, posterior, noise: (
                prior[:, :4] + np.exp(prior[:, 4:]) * noise
            ),
            "log variance for scale: multiply by exp(log variance / 2)": lambda prior, posterior, noise: (
                prior[:, :4] + prior[:, 4:] * noise
            ),
        },
    ),
    Exercise(
        effective_samples,
        for_effective_samples,
        {
            "the weights underflowed: subtract each row's own maximum first": lambda logs: (
                effective_samples(logs) * [1, 1, np.nan]
            ),
            "this is the log of the answer": lambda logs: np.log(effective_samples(logs)),
            "these are log weights: the formula is for the weights": lambda logs: (
                logs.sum(axis=1) ** 2 / (logs**2).sum(axis=1)
            ),
        },
    ),
]
