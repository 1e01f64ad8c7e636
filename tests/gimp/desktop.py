"""An X server of our own, with a small laptop's screen, a keyboard, a pointer and eyes.

Every step of a test waits for what it should cause.
"""

import contextlib
import os
import subprocess
import time

import numpy as np
from gimp_session import wait_for
from PIL import ImageGrab

DENOISE, LEARN, FILES = "^Sparse Denoise$", "^Learn Sparse Model$", "^Sparse Denoise Files$"
CANVAS = "192x128.* GIMP$"


def open_denoise(gui, desktop, image, layer, preset_key="p"):
    """The dialog, on the preset `fast` whatever was used last, and a function to await its end."""
    finish = gui.send(gui.denoise_script(image, layer, preset="balanced", mode="INTERACTIVE"))
    dialog = desktop.window(DENOISE)
    dialog.press(f"alt+{preset_key}", "End", "Home")
    return dialog, finish


def cancel(dialog, finish):
    dialog.press_until_gone("alt+c", DENOISE)
    assert finish() == "(#f)"


class Desktop:
    def __init__(self):
        # Xvfb picks a free display, and prints its number once it is ready.
        # With -r, a key that a busy machine is slow to release does not repeat.
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-noreset", "-r"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.display = f":{int(self.server.stdout.readline())}"
        self.env = {"DISPLAY": self.display, "NO_AT_BRIDGE": "1", "GSETTINGS_BACKEND": "memory"}
        # Keys pressed just after a dialog closes go to what is under the pointer: nothing.
        self.park_pointer()

    def park_pointer(self):
        self.xdotool("mousemove", 1365, 767)

    def close(self):
        self.server.terminate()
        self.server.communicate()

    def xdotool(self, *words):
        return subprocess.run(
            ["xdotool", *map(str, words)],
            env={**os.environ, **self.env},
            capture_output=True,
            text=True,
            check=False,
        ).stdout

    def find(self, title):
        return self.xdotool("search", "--onlyvisible", "--name", title).split()

    def window(self, title):
        """Waits for the window whose title matches, and gives it the keyboard."""
        window = Window(self, wait_for(lambda: self.find(title), f"the window {title}")[0])
        window.focus()
        return window

    def choose_path(self, title, path):
        """Answers a file chooser."""
        chooser = self.window(title)
        chooser.settled(np.s_[:])
        chooser.press_and_settle("slash")
        chooser.press("ctrl+a")
        # With a false start the chooser completes nothing, which would race with the typing.
        self.xdotool("type", "--", f"/#{path}")
        chooser.press_and_settle("Home", "Delete", "Delete")
        chooser.press_until_gone("Return", title)

    def wait_until_gone(self, title):
        wait_for(lambda: not self.find(title), f"the window {title} to close")


class Window:
    def __init__(self, desktop, identity):
        self.desktop, self.identity = desktop, identity

    def focus(self):
        def focused():
            self.desktop.xdotool("windowraise", self.identity, "windowfocus", self.identity)
            return self.desktop.xdotool("getwindowfocus").strip() == self.identity

        wait_for(focused, "the keyboard focus")

    def press(self, *keys):
        self.desktop.xdotool("key", *keys)

    def press_and_settle(self, *keys):
        """For keys that GTK needs a moment after, such as a button's mnemonic."""
        for key in keys:
            self.press(key)
            self.settled(np.s_[:])

    def fill(self, mnemonic, text):
        self.press(f"alt+{mnemonic}", "ctrl+a")
        self.desktop.xdotool("type", "--", text)

    def point(self, x, y):
        self.desktop.xdotool("mousemove", "--window", self.identity, x, y)

    def drag(self, start, end):
        with self.held(*start):
            self.point(*end)

    def click(self, x, y, button=1, times=1):
        self.point(x, y)
        self.desktop.xdotool("click", "--repeat", times, "--delay", 30, button)
        self.desktop.park_pointer()

    @contextlib.contextmanager
    def held(self, x, y):
        self.point(x, y)
        self.desktop.xdotool("mousedown", 1)
        try:
            yield
        finally:
            self.desktop.xdotool("mouseup", 1)
            self.desktop.park_pointer()

    def press_until_gone(self, key, title):
        """For a button that waits on some work, or follows another.

        GTK 3 swallows the keys that come just after a button's mnemonic.
        """

        def gone():
            # GIMP 3 takes the focus whenever one of its loaders or exporters ends.
            self.desktop.xdotool("windowfocus", self.identity, "key", key)
            return not self.desktop.find(title)

        wait_for(gone, f"{title} to close")

    def geometry(self):
        lines = self.desktop.xdotool("getwindowgeometry", "--shell", self.identity).split()
        place = {key: int(value) for key, value in (line.split("=") for line in lines)}
        return place["X"], place["Y"], place["WIDTH"], place["HEIGHT"]

    def picture(self):
        x, y, width, height = self.geometry()
        box = (x, y, x + width, y + height)
        return ImageGrab.grab(box, xdisplay=self.desktop.display).convert("RGB")

    def resize(self, width, height):
        self.desktop.xdotool("windowsize", "--sync", self.identity, width, height)

    def shows(self, part, pixels):
        return np.array_equal(np.asarray(self.picture())[part], pixels)

    def settled(self, part):
        """A part of the window, once it has been drawn and has stopped changing."""

        def still():
            first = np.asarray(self.picture())[part]
            time.sleep(0.5)
            return [first] if first.std() > 0 and self.shows(part, first) else None

        return wait_for(still, "the window to settle")[0]

    def locate(self, pixels):
        """Where the window shows exactly these RGB pixels, as (x, y), or None."""
        screen = np.asarray(self.picture())
        height, width = pixels.shape[:2]
        first = np.argwhere((screen == pixels[0, 0]).all(axis=2))
        for y, x in first:
            if np.array_equal(screen[y : y + height, x : x + width], pixels):
                return int(x), int(y)
        return None

    def wait_to_show(self, pixels, what):
        return wait_for(lambda: self.locate(pixels), what)
