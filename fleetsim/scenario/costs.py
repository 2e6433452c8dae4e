"""The `costs` section. A part's price and a shift's wage factor are with the part and the shift."""

from typing import Annotated

from pydantic import Field

from fleetsim.scenario.base import NonNegative, Real, Section


class Costs(Section):
    accelerator_usd: NonNegative = 0.0
    host_usd: NonNegative = 0.0
    network_usd_per_host: NonNegative = 0.0
    amortization_years: Annotated[Real, Field(ge=0.01, le=100)] = 5.0
    facility_usd_per_kw_year: NonNegative = 0.0
    energy_usd_per_mwh: NonNegative = 0.0
    wage_usd_per_h: NonNegative = 0.0
    replacement_usd: NonNegative = 0.0
    holding_share_per_year: Annotated[Real, Field(ge=0, le=10)] = 0.0
