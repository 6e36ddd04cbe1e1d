"""What the result page holds and draws."""

ANALYSIS = "(await import('/static/js/result/page.js')).analysis"


def lanes(page):
    return page.locator("#timeline .ytick")


def held(page, expression):
    return page.evaluate(f"async () => {{ const analysis = {ANALYSIS}; return {expression}; }}")


def held_events(page):
    return sorted(held(page, "[...analysis.events.values()]"), key=lambda event: (event["start_s"], event["id"]))


def record_captions(page):
    """From the next page on, `captions` is the text that the overlay drew last."""
    page.add_init_script("""
        const { scale, fillText } = CanvasRenderingContext2D.prototype;
        Object.assign(CanvasRenderingContext2D.prototype, {
          scale(...all) { window.captions = []; scale.apply(this, all); },
          fillText(text, ...rest) { window.captions.push(text); fillText.call(this, text, ...rest); },
        });
    """)


def seek(page, t):
    page.wait_for_function("() => document.getElementById('video').readyState >= 2")
    page.evaluate(
        """(t) => new Promise((resolve) => {
          const video = document.getElementById("video");
          video.addEventListener("seeked", resolve, { once: true });
          video.currentTime = t;
        })""",
        t,
    )
