//! An SVG chart with two logarithmic axes. Places are in pixels from the top left.

use crate::report::text::{escaped, prefixed};

pub const FONT: f64 = 13.0;
const GREY: &str = "#59636e";

pub type Point = [f64; 2];

#[derive(Clone, Copy)]
pub struct Area {
    pub from: Point,
    pub to: Point,
}

#[derive(Clone, Copy)]
pub struct Stroke {
    pub colour: &'static str,
    pub dashes: &'static str,
}

/// A little more than common sans-serif fonts need.
pub fn text_width(text: &str) -> f64 {
    let width = |letter: char| match letter {
        'i' | 'l' | 'j' | 't' | 'r' | 'f' | ' ' | ',' | '.' | ':' | '/' => 0.38,
        'M' | 'W' | 'm' | 'w' => 0.9,
        'A'..='Z' => 0.73,
        _ => 0.61,
    };
    FONT * text.chars().map(width).sum::<f64>()
}

pub struct Axis {
    /// As powers of ten.
    ends: [f64; 2],
    /// Of the ticks, which then take SI prefixes.
    unit: Option<&'static str>,
}

impl Axis {
    /// Covers some positive values, with so many decades to spare, and has at least two ticks.
    pub fn covering(values: impl IntoIterator<Item = f64>, spare: f64, unit: Option<&'static str>) -> Self {
        let widen = |[low, high]: [f64; 2], value: f64| [low.min(value - spare), high.max(value + spare)];
        let [low, high] = values.into_iter().map(f64::log10).fold([f64::MAX, f64::MIN], widen);
        Self { ends: if high.floor() > low.ceil() { [low, high] } else { [low.floor(), high.ceil()] }, unit }
    }

    pub fn ends(&self) -> [f64; 2] {
        self.ends.map(|power| 10_f64.powf(power))
    }

    fn share(&self, value: f64) -> f64 {
        (value.log10() - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    /// Each power of ten's share of the way along, and the labels of at most `most` of them.
    fn ticks(&self, most: f64) -> impl Iterator<Item = (f64, Option<String>)> {
        let every = ((self.ends[1] - self.ends[0]) / most).ceil() as i32;
        (self.ends[0].ceil() as i32..=self.ends[1].floor() as i32).map(move |power| {
            let value = 10_f64.powi(power);
            let label = match (self.unit, prefixed(value)) {
                (None, _) => format!("{value:.0$}", (-power).max(0) as usize),
                (Some(""), (number, prefix)) => format!("{number:.0}{prefix}"),
                (Some(unit), (number, prefix)) => format!("{number:.0} {prefix}{unit}"),
            };
            (self.share(value), (power % every == 0).then_some(label))
        })
    }
}

pub struct Chart {
    width: f64,
    pub frame: Area,
    axes: [Axis; 2],
    /// Where the legend's next entry may go.
    pen: Point,
    body: String,
}

impl Chart {
    /// `height` is that of the frame. The legend goes below it.
    pub fn new([width, height]: [f64; 2], axes: [Axis; 2], titles: [&str; 2]) -> Self {
        let frame = Area { from: [54.0, 26.0], to: [width - 14.0, 26.0 + height] };
        let ([left, top], [right, bottom]) = (frame.from, frame.to);
        let across: Vec<_> = axes[0].ticks((right - left) / 42.0).collect();
        let up: Vec<_> = axes[1].ticks(height / 24.0).collect();
        let mut chart = Self { width, frame, axes, pen: [0.0, bottom + 62.0], body: String::new() };
        for (share, label) in across {
            let x = left + share * (right - left);
            chart.rule([[x, top], [x, bottom]], "#e7eaed");
            label.inspect(|label| chart.text([x, bottom + 17.0], "middle", GREY, label));
        }
        for (share, label) in up {
            let y = bottom - share * height;
            chart.rule([[left, y], [right, y]], "#e7eaed");
            label.inspect(|label| chart.text([left - 6.0, y + 4.0], "end", GREY, label));
        }
        chart.rule([[left, top], [left, bottom]], GREY);
        chart.rule([[left, bottom], [right, bottom]], GREY);
        chart.text([0.5 * (left + right), bottom + 37.0], "middle", GREY, titles[0]);
        chart.text([4.0, 15.0], "start", GREY, titles[1]);
        chart
    }

    pub fn place(&self, [x, y]: [f64; 2]) -> Point {
        let Area { from, to } = self.frame;
        [
            from[0] + self.axes[0].share(x) * (to[0] - from[0]),
            to[1] - self.axes[1].share(y) * (to[1] - from[1]),
        ]
    }

    /// A thin line.
    pub fn rule(&mut self, [[x1, y1], [x2, y2]]: [Point; 2], colour: &str) {
        self.body += &format!("<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{colour}\"/>\n");
    }

    pub fn line(&mut self, points: &[Point], Stroke { colour, dashes }: Stroke) {
        let points: Vec<_> = points.iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        self.body += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\" stroke-dasharray=\"{dashes}\"/>\n",
            points.join(" ")
        );
    }

    /// A browser shows `tip` under the pointer.
    pub fn circle(&mut self, [x, y]: Point, radius: f64, [fill, edge]: [&str; 2], tip: &str) {
        self.body += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\" stroke=\"{edge}\" stroke-width=\"1.5\"><title>{}</title></circle>\n",
            escaped(tip)
        );
    }

    pub fn text(&mut self, [x, y]: Point, anchor: &str, colour: &str, text: &str) {
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{colour}\">{}</text>\n",
            escaped(text)
        );
    }

    /// Starts a line of the legend.
    pub fn legend_heading(&mut self, colour: &str, text: &str) {
        self.pen = [0.0, self.pen[1] + if self.pen[0] > 0.0 { 26.0 } else { 0.0 }];
        self.text([4.0, self.pen[1]], "start", colour, text);
        self.pen[0] = self.width;
    }

    pub fn legend_entry(&mut self, stroke: Stroke, text: &str) {
        let width = 32.0 + text_width(text);
        if self.pen[0] + width > self.width {
            self.pen = [0.0, self.pen[1] + 19.0];
        }
        let [x, y] = self.pen;
        self.line(&[[x + 4.0, y - 4.0], [x + 26.0, y - 4.0]], stroke);
        self.text([x + 32.0, y], "start", "#1f2328", text);
        self.pen[0] += width + 8.0;
    }

    pub fn finish(self, title: &str) -> String {
        let (width, height) = (self.width, self.pen[1] + 10.0);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             role=\"img\" aria-label=\"{}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{FONT}\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>",
            escaped(title),
            self.body
        )
    }
}
