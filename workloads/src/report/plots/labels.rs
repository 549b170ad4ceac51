//! Places the labels of points so that they cover neither each other, nor points, nor lines.

use super::chart::{Area, FONT, Point};

/// The radius that is kept clear around a point.
const POINT: f64 = 5.5;
const DISTANCES: [f64; 10] = [7.0, 16.0, 24.0, 34.0, 46.0, 60.0, 76.0, 94.0, 114.0, 140.0];
const DIRECTIONS: usize = 24;

#[derive(Clone, Copy)]
pub struct Label {
    pub area: Area,
    /// From the point to the label's edge.
    pub leader: [Point; 2],
}

impl Area {
    fn around([x, y]: Point, [half_width, half_height]: [f64; 2]) -> Self {
        Self { from: [x - half_width, y - half_height], to: [x + half_width, y + half_height] }
    }

    fn widened(&self, by: f64) -> Self {
        Self { from: [self.from[0] - by, self.from[1]], to: [self.to[0] + by, self.to[1]] }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.from[axis] < other.to[axis] && other.from[axis] < self.to[axis])
    }

    fn holds(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.from[axis] <= other.from[axis] && other.to[axis] <= self.to[axis])
    }

    /// A segment that enters a rectangle and leaves it crosses one of its diagonals.
    fn is_crossed_by(&self, segment: [Point; 2]) -> bool {
        let Self { from, to } = *self;
        cross(segment, [from, to]) || cross(segment, [[from[0], to[1]], [to[0], from[1]]])
    }
}

fn cross(first: [Point; 2], second: [Point; 2]) -> bool {
    let parts = |[a, b]: [Point; 2], ends: [Point; 2]| {
        let [one, other] = ends.map(|p| (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]));
        one * other < 0.0
    };
    parts(first, second) && parts(second, first)
}

impl Label {
    pub fn is_adjacent(&self) -> bool {
        self.distance() < DISTANCES[1] - 1.0
    }

    fn distance(&self) -> f64 {
        let [point, edge] = self.leader;
        (edge[0] - point[0]).hypot(edge[1] - point[1])
    }

    fn candidates(point: Point, width: f64) -> impl Iterator<Item = Self> {
        let half = [0.5 * width + 1.0, 0.5 * FONT + 1.0];
        (0..DISTANCES.len() * DIRECTIONS).map(move |number| {
            let (sine, cosine) = (std::f64::consts::TAU * number as f64 / DIRECTIONS as f64).sin_cos();
            let (direction, distance) = ([cosine, sine], DISTANCES[number / DIRECTIONS]);
            let edge = [0, 1].map(|axis| point[axis] + distance * direction[axis]);
            let outwards = [(4.0 * cosine).clamp(-1.0, 1.0), (1.04 * sine).trunc()];
            let centre = [0, 1].map(|axis| edge[axis] + half[axis] * outwards[axis]);
            Self { area: Area::around(centre, half), leader: [point, edge] }
        })
    }
}

/// Takes each point with its text's width. Labels take turns to move to their best place.
pub fn place(points: &[(Point, f64)], lines: &[[Point; 2]], frame: Area) -> Vec<Label> {
    let cost = |label: &Label, own: usize, placed: &[Label]| {
        let mut cost = label.distance() + if frame.holds(&label.area) { 0.0 } else { 1e4 };
        let mut charge = |applies: bool, amount: f64| cost += if applies { amount } else { 0.0 };
        for &line in lines {
            charge(label.area.is_crossed_by(line), 150.0);
        }
        for (_, &(point, _)) in points.iter().enumerate().filter(|(at, _)| *at != own) {
            charge(label.area.overlaps(&Area::around(point, [POINT; 2])), 1e3);
            charge(Area::around(point, [POINT - 1.0; 2]).is_crossed_by(label.leader), 80.0);
            // Without a leader, a label must be plainly nearest to its own point.
            let near = Area::around(point, [2.0 * POINT; 2]);
            let in_doubt =
                near.overlaps(&label.area) || near.overlaps(&Area::around(label.leader[0], [0.0; 2]));
            charge(label.is_adjacent() && in_doubt, 40.0);
        }
        for (_, other) in placed.iter().enumerate().filter(|(at, _)| *at != own) {
            charge(label.area.overlaps(&other.area), 1e4);
            // Side by side, two would read as one.
            charge(label.area.widened(FONT).overlaps(&other.area), 20.0);
            charge(label.area.is_crossed_by(other.leader) || other.area.is_crossed_by(label.leader), 200.0);
            charge(cross(label.leader, other.leader), 60.0);
        }
        cost
    };
    let mut placed = Vec::new();
    for (own, &(point, width)) in points.iter().enumerate().cycle().take(4 * points.len()) {
        let costed = Label::candidates(point, width).map(|label| (cost(&label, own, &placed), label));
        let best = costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, label)| label);
        placed.splice(own..placed.len().min(own + 1), best);
    }
    placed
}
