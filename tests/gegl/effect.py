"""Runs inside GIMP 3's Python. test_layer_effect.py appends the calls."""

import gi

gi.require_version("Gimp", "3.0")
from gi.repository import Gimp, Gio  # noqa: E402

MODE = Gimp.RunMode.NONINTERACTIVE


def load(path, precision=None):
    image = Gimp.file_load(MODE, Gio.File.new_for_path(path))
    if precision:
        assert image.convert_precision(getattr(Gimp.Precision, precision))
    return image


def save(image, path):
    assert Gimp.file_save(MODE, image, Gio.File.new_for_path(path), None)


def add_effect(image, properties, operation="sparse:denoise"):
    layer = image.get_layers()[0]
    effect = Gimp.DrawableFilter.new(layer, operation, "")
    for name, value in properties.items():
        effect.get_config().set_property(name, value)
    effect.update()
    layer.append_filter(effect)
    return image


def edit_effect(image, name, value):
    (effect,) = image.get_layers()[0].get_filters()
    effect.get_config().set_property(name, value)
    effect.update()
    return image


def merge_effects(image):
    image.get_layers()[0].merge_filters()
    return image


def run_plug_in(image, preset, overrides):
    procedure = Gimp.get_pdb().lookup_procedure("plug-in-sparse-denoise")
    config = procedure.create_config()
    config.set_property("run-mode", MODE)
    config.set_property("image", image)
    config.set_core_object_array("drawables", image.get_layers())
    config.set_property("preset", preset)
    config.set_property("overrides", overrides)
    assert procedure.run(config).index(0) == Gimp.PDBStatusType.SUCCESS
    return image


def select(image, *box):
    image.select_rectangle(Gimp.ChannelOps.REPLACE, *box)
    return image


def canvas(image):
    """A new image of what this one's canvas shows."""
    copy = Gimp.Image.new(image.get_width(), image.get_height(), image.get_base_type())
    copy.insert_layer(Gimp.Layer.new_from_visible(image, copy, "canvas"), None, 0)
    return copy
