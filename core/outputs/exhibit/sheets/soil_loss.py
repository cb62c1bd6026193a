"""The soil loss through the season and the swales, for the erosion control sheet."""

from ...photos import Photo
from ...report.plots import PLOT_ASPECT, soil_loss_svg
from ...tables.soil_loss import periods_table, swales_table
from ..content import Block
from ..scene import ExhibitScene


def soil_loss_blocks(scene: ExhibitScene) -> list[Block]:
    loss, channels = scene.review.soil_loss, swales_table(scene.review.swales)
    blocks: list[Block] = []
    if loss and not loss.fault:
        caption = f"Soil loss through the season, by {loss.method.label}."
        blocks.append(Photo(caption, soil_loss_svg(loss).encode(), PLOT_ASPECT))
        blocks += [] if scene.brief else [periods_table(loss, is_brief=True)]
    if channels.rows and not scene.brief:
        blocks.append(channels.select("Depth, ft", "Shear, lb/sq ft", "Allowed"))
    return blocks
