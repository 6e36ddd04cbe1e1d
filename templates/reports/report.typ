// The PDF of a report. `data` is webapp.reports.report.Report, with the names of its `images`.
#let (ink, muted, rule, sunken) = ("#151a23", "#555f6e", "#dde1e7", "#eef0f3").map(rgb)
#let hatch = tiling(size: (4pt, 4pt), line(start: (0pt, 4pt), end: (4pt, 0pt), stroke: 0.6pt + rgb("#aab2be")))

#set document(title: data.kind)
#set text(size: 9.5pt, fill: ink)
#set par(spacing: 0.7em, leading: 0.55em)
#set page(paper: "a4", margin: (x: 18mm, y: 20mm), footer: context text(8pt, muted)[
  Onscene · #data.kind · as of #data.made #h(1fr) #counter(page).display("1 of 1", both: true)
])
#show heading: set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 1): set text(15pt)
#show heading.where(level: 2): set text(11.5pt)
// A word too long for its line would run off the page. A digest fits, and stays one word so that it can be copied.
#show regex("[\p{Latin}\p{Greek}\p{Cyrillic}!-~]{40,}"): word => {
  if word.text.contains(regex("^[0-9a-f]{64}$")) { word } else { word.text.clusters().map(box).join() }
}

#let hint(body) = if body != "" { text(8.5pt, muted, body) }
// A user's words run in the direction of their first letter.
#let words(string) = {
  let rightwards = string.match(regex("^\P{L}*[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}\p{Nko}\p{Adlam}]")) == none
  text(dir: if rightwards { ltr } else { rtl }, block(string))
}
#let paint(kind, colour) = (
  clip: (fill: sunken),
  gap: (fill: hatch, stroke: 0.5pt + rgb("#8a94a3")),
  possible: (fill: white, stroke: (paint: rgb(colour), thickness: 1pt, dash: "dashed")),
  likely: (fill: rgb(colour)),
  confirmed: (fill: rgb(colour), stroke: 1pt + ink),
).at(kind)
#let chip(it) = box(inset: (x: 5pt, y: 3.5pt), radius: 7pt, ..paint(it.kind, it.colour), text(8.5pt, weight: 600, it.text))
#let chips(all) = if all != () { block(all.map(chip).join(h(3pt))) }
#let panel(fill, body) = block(width: 100%, inset: 7pt, radius: 4pt, fill: fill, body)
#let warnings(all) = for warning in all { panel(rgb("#fdf3d8"), warning) }
#let rows(columns, ..cells) = table(
  columns: columns, inset: (x: 0pt, y: 5pt), stroke: (_, _) => (top: 0.5pt + rule), ..cells,
)

#let summary(it) = {
  block(above: 1.4em, sticky: true, hint(upper(it.title)))
  block(below: 1em, sticky: true, text(18pt, weight: 700, it.headline))
  let cells = it.rows.map(row => (strong(row.term), chips(row.chips) + if row.text != "" { text(muted, row.text) }))
  if cells != () { rows((42mm, 1fr), align: horizon, ..cells.flatten()) }
}
#let caution = panel(sunken, hint[#text(ink)[*This is never an all-clear.*] #data.caution])

#let timeline(it) = if it != none {
  let bars(lane) = block(width: 100%, height: 11pt, for bar in lane.bars {
    place(dx: bar.left * 1%, box(width: bar.width * 1%, height: 11pt, radius: 2pt, ..paint(bar.kind, bar.colour)))
  })
  let ticks = block(width: 100%, height: 10pt, for tick in it.ticks {
    place(dx: tick.left * 1%, box(stroke: (left: 0.5pt + muted), inset: 2pt, hint(tick.text)))
  })
  block(breakable: it.lanes.len() > 12, grid(
    columns: (30mm, 1fr), gutter: 4pt, align: horizon,
    ..it.lanes.map(lane => (text(8.5pt, lane.name), bars(lane))).flatten(), [], ticks,
  ))
  chips(it.legend)
  block(below: 1em, hint(it.key))
}

#let key-frames(part) = {
  let file(frame) = str(part.analysis_id) + "-" + str(frame.at_ms) + ".jpg"
  let frames = part.key_frames.filter(frame => file(frame) in data.images)
  if frames == () { return }
  [== Key frames]
  grid(columns: (1fr, 1fr), gutter: 8pt, ..frames.map(frame => block(breakable: false, {
    block(width: 100%, fill: sunken, image(file(frame), width: 100%, height: 50mm, fit: "contain", alt: frame.caption))
    hint(frame.caption)
  })))
  hint(data.blur)
}

#let rates(chart) = if chart != none {
  block(width: 100%, height: 24mm, stroke: 0.5pt + rule, radius: 4pt, {
    if chart.band != none {
      let (edge, height) = chart.band
      place(bottom, dy: -edge * 1%, box(width: 100%, height: height * 1%, inset: 3pt, fill: rgb("#e8f0fd"), align(top, hint[100 to 120])))
    }
    for (x, y) in chart.dots { place(bottom, dx: x * 1%, dy: -y * 1% + 1.5pt, circle(radius: 1.5pt, fill: rgb("#f472c0"))) }
  })
  block(hint(chart.caption))
}

#let cpr(it) = if it != none {
  [== CPR]
  block(breakable: false, {
    chips((it.status,))
    grid(columns: (1fr,) * 4, gutter: 5pt, fill: sunken, inset: 7pt, ..it.figures.map(figure => [
      #hint(figure.term) \ #text(15pt, weight: 700, figure.value) \ #hint(figure.note)
    ]))
    rates(it.chart)
  })
  block(above: 1em, sticky: true)[*Pauses, and time not observed*]
  for line in it.breaks { block(line) }
  panel(sunken, hint(it.caution))
}

#text(20pt, weight: 700, words(data.title))
#hint[#data.kind, as of #data.made. #data.withheld]
#warnings(data.warnings)
#if stand-ins {
  warnings(("The server has no font for some characters. Each is shown by its Unicode number, in square brackets. The report's page shows them as written.",))
}
#if data.summary != none {
  summary(data.summary)
  caution
  if data.timeline != none [== Timeline]
  timeline(data.timeline)
}

#for part in data.parts {
  if data.summary != none {
    block(above: 2.5em, below: 0em, sticky: true, line(length: 100%, stroke: 1pt + ink))
    heading(part.title)
    block(sticky: true, hint(part.about))
  }
  warnings(part.warnings)
  summary(part.summary)
  if data.summary == none { caution }

  [== Events]
  timeline(part.timeline)
  if part.events != () {
    rows((31mm, 1fr, 24mm), align: (left, left, right), ..part.events.map(event => (
      event.when,
      table.cell(breakable: false, { strong(words(event.name)); block(hint(event.details)); if event.review != "" { block(text(8.5pt, event.review)) } }),
      chip(event.status),
    )).flatten())
  }
  hint(part.events_note)
  key-frames(part)
  cpr(part.cpr)

  if part.notes != () [== Notes]
  for note in part.notes {
    block(stroke: (left: 2pt + rule), inset: (left: 7pt, y: 2pt), below: 1em, { words(note.text); hint(note.about) })
  }

  [== Provenance]
  rows((42mm, 1fr), ..part.provenance.map(((term, value)) => (text(muted, term), words(value))).flatten())
}
