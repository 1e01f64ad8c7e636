"""One running GIMP that many tests send Script-Fu to, since starting it is the slow part."""

import itertools
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import TiffImagePlugin

PATIENCE = 180  # seconds; only a hang should reach it


def wait_for(condition, what):
    """The first true value of condition()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def read_tiff(path):
    """The stored samples of an uncompressed TIFF, of any precision, as rows × columns × samples."""
    data = Path(path).read_bytes()
    tags = TiffImagePlugin.ImageFileDirectory_v2(data[:8])
    with open(path, "rb") as file:
        file.seek(tags.next)
        tags.load(file)
    named = tags.named()
    kind = "f" if named.get("SampleFormat", (1,))[0] == 3 else "u"
    strips = zip(named["StripOffsets"], named["StripByteCounts"], strict=True)
    samples = np.frombuffer(
        b"".join(data[start : start + size] for start, size in strips),
        f"={kind}{named['BitsPerSample'][0] // 8}",
    )
    return samples.reshape(named["ImageLength"], named["ImageWidth"], -1)


def difference(first, second):
    return np.abs(np.asarray(first, float) - second)


def roughness(pixels):
    """Falls when noise is removed."""
    return np.nanmean(np.abs(np.diff(np.asarray(pixels, float), axis=1)))


class ScriptError(Exception):
    pass


class Session:
    """GIMP with no display or, given one, with its windows."""

    def __init__(self, gimp, folder, env=None):
        self.major, self.quote, self.folder = gimp.major, gimp.quote, folder
        self.env = {**gimp.env, "XDG_CONFIG_HOME": str(folder / "config"), **(env or {})}
        self.numbers = itertools.count()
        self.busy = False
        self.log = folder / "log"
        program = ["gimp-console"]
        if "DISPLAY" in self.env:
            program = ["gimp", "--no-splash", "--new-instance"]
        scripts = "".join(
            f"(load {self.quote(Path(__file__).with_name(name))})"
            for name in ("session.scm", f"session-{self.major}.scm")
        )
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [
                    *program,
                    "--batch-interpreter=plug-in-script-fu-eval",
                    "-b",
                    f"{scripts} (serve {self.quote(folder)} 0)",
                ],
                env={**os.environ, **self.env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def close(self):
        self.process.kill()
        self.process.wait()

    def said(self):
        return self.log.read_text(errors="replace")

    def send(self, script):
        """Starts a script, and returns a function that waits for its value."""
        assert not self.busy, "an earlier test left GIMP in the middle of a script"
        self.busy = True
        stem = self.folder / str(next(self.numbers))
        stem.write_text(f"(begin {script})", encoding="utf-8")
        stem.rename(stem.with_suffix(".request"))

        def replied():
            assert self.process.poll() is None, self.said()
            assert "batch command experienced" not in self.said(), self.said()
            reply = stem.with_suffix(".reply")
            text = reply.read_text("utf-8", "replace") if reply.exists() else ""
            return text if text.endswith("\nend") else None

        def result():
            text = wait_for(replied, script).removesuffix("\nend")
            self.busy = False
            if text.startswith("(failed"):
                raise ScriptError(text)
            return text

        return result

    def __call__(self, script):
        return self.send(script)()

    def number(self, call):
        return int(self(f"(car {call})"))

    def layers(self, image):
        return [int(word) for word in self(f"(layers {image})").strip("()").split()]

    def open(self, path):
        """The image and its top layer."""
        image = int(self(f"(open-file {self.quote(path)})"))
        return image, self.layers(image)[0]

    def pixels(self, drawable):
        path = self.folder / "drawable.tif"
        self(f"(write-drawable {drawable} {self.quote(path)})")
        return read_tiff(path)

    def denoise_script(
        self, image, *drawables, preset="fast", strength=1, overrides="", mode="NONINTERACTIVE"
    ):
        items = " ".join(map(str, drawables))
        return (
            f"(plug-in-sparse-denoise RUN-{mode} {image} (drawables {items}) "
            f"{self.quote(preset)} {strength} {self.quote(overrides)})"
        )

    def denoise(self, *arguments, **options):
        self(self.denoise_script(*arguments, **options))

    def result(self, path, **options):
        """A file's pixels, denoised."""
        image, layer = self.open(path)
        self.denoise(image, layer, **options)
        pixels = self.pixels(layer)
        self(f"(gimp-image-delete {image})")
        return pixels

    def learn_script(
        self,
        image,
        drawable,
        *,
        preset="dictionary-24",
        overrides="",
        source="layer",
        name="",
        path="",
        suggest=False,
        draw=False,
        mode="NONINTERACTIVE",
    ):
        texts = " ".join(map(self.quote, (preset, overrides, source, name, path)))
        return (
            f"(plug-in-sparse-learn RUN-{mode} {image} (drawables {drawable}) {texts} "
            f"{int(suggest)} {int(draw)})"
        )

    def files_script(self, pattern, folder, preset="fast", mode="NONINTERACTIVE", **options):
        """With any option, the long form."""
        texts = " ".join(map(self.quote, (pattern, folder, preset)))
        if not any(options.values()):
            return f"(plug-in-sparse-denoise-files RUN-{mode} {texts})"
        usual = {"suffix": "", "quality": 0, "overrides": "", "subfolders": 0, "replace": 0}
        rest = " ".join(
            self.quote(value) if isinstance(value, str) else str(int(value))
            for value in (usual | options).values()
        )
        return f"(plug-in-sparse-denoise-files-as RUN-{mode} {texts} {rest})"
