"""Which parts a generator has. Needs no torch."""

from __future__ import annotations

from dataclasses import dataclass

PLAIN, COARSE_TO_FINE, CVAE, DCVED = SYSTEMS = ("plain", "coarse-to-fine", "cvae", "dcved")
# What Table 4's partial models leave out. They are its (z_c, z_m, m), (z_c, c) and (z_c).
ABLATIONS = ("confounders", "mediator", "mediator-and-confounders")


@dataclass(frozen=True)
class Design:
    system: str
    ablation: str = ""
    # The width of z_c.
    latent: int = 32

    def __post_init__(self) -> None:
        if self.system not in SYSTEMS or self.ablation not in ("", *ABLATIONS):
            raise ValueError(f"its system “{self.system} {self.ablation}” is unknown")

    @property
    def has_latent(self) -> bool:
        return self.system in (CVAE, DCVED)

    @property
    def has_mediator(self) -> bool:
        return self.system == DCVED and "mediator" not in self.ablation

    @property
    def predicts_confounders(self) -> bool:
        return self.system == DCVED and "confounders" not in self.ablation

    @property
    def name(self) -> str:
        return f"{self.system}-without-{self.ablation}" if self.ablation else self.system
