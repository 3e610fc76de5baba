"""The trials of a shared server. Each asserts what must never happen, and yields its figures."""

from . import allocations, card, crowd, limits, outages, scaling

ANYWHERE = {
    "mixed": crowd.mixed,
    "flood": crowd.flood,
    "stalled": crowd.stalled,
    "killed": outages.killed,
    "replicas": outages.replicas,
    "allocations": allocations.each_fails,
    "limits": limits.each_exceeded,
    "scaling": scaling.ten_times,
}
# The last two measure or fill all of a card's memory, so they run only where nothing else uses it.
ON_A_GPU = {"illegal-address": outages.illegal_address, "idle-card": card.idle, "full-card": card.full}
