"""The route rule."""

from a3d.flow.frame import running
from a3d.system.litex.route import route
from a3d.system.model import RTL, SYSTEM, System

with running() as job:
    folder = job.results.job("system").folder
    route(System.load(folder / SYSTEM), folder / RTL, job.out, job.config.target.route_seconds)
