"""The `costs` section. A part's price and a shift's wage factor are with the part and the shift."""

from typing import Annotated

from pydantic import Field

from fleetsim.scenario.base import NonNegative, Real, Section


class Costs(Section):
    accelerator_usd: NonNegative = 0.0
    """The price of one accelerator."""
    host_usd: NonNegative = 0.0
    """The price of the rest of a host."""
    network_usd_per_host: NonNegative = 0.0
    """The price of a host's share of the fabric."""
    amortization_years: Annotated[Real, Field(ge=0.01, le=100)] = 5.0
    """The time over which the prices of hardware are spread."""
    facility_usd_per_kw_year: NonNegative = 0.0
    """For the power that the site provides."""
    energy_usd_per_mwh: NonNegative = 0.0
    """For the energy at the meter."""
    wage_usd_per_h: NonNegative = 0.0
    """Of a technician."""
    replacement_usd: NonNegative = 0.0
    """For each host that is retired."""
    holding_share_per_year: Annotated[Real, Field(ge=0, le=10)] = 0.0
    """Of the value of the parts on the shelf."""
