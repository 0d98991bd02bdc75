//! The paths of visible things, thinned to the points where they bend.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use multiprogs_sim::{Figure, Sight};
use serde_json::{Value, json};

/// How far a thing may stray from a straight course, in units or degrees, with no new point.
const TOLERANCE: f32 = 4.0;
/// Further than this between two samples is a teleport, and starts a new track.
const LEAP: f32 = 200.0;

/// A moment in milliseconds, and a position with the yaw last.
type Point = (u64, Vec4);

struct Track {
    entity: u32,
    figure: Figure,
    points: Vec<Point>,
    /// The change in each millisecond as the last stretch began.
    course: Option<Vec4>,
}

#[derive(Default)]
pub struct Tracks {
    finished: Vec<Track>,
    /// By entity number.
    open: BTreeMap<u32, Track>,
    points: usize,
}

impl Tracks {
    pub fn points(&self) -> usize {
        self.points
    }

    /// Extends the tracks of what is in sight, and ends all others.
    pub fn sample(&mut self, time: u64, sights: Vec<Sight>) {
        let mut before = std::mem::take(&mut self.open);
        for Sight { entity, figure, origin, yaw } in sights {
            let faces = matches!(figure, Figure::Player | Figure::Monster);
            let point = (time, origin.extend(if faces { yaw } else { 0.0 }));
            let mut track = match before.remove(&entity) {
                Some(track) if track.continues_as(figure, origin) => track,
                other => {
                    self.finished.extend(other);
                    Track { entity, figure, points: Vec::new(), course: None }
                }
            };
            self.points += usize::from(track.extend(point));
            self.open.insert(entity, track);
        }
        self.finished.extend(before.into_values());
    }

    pub fn into_json(self) -> Value {
        self.finished.into_iter().chain(self.open.into_values()).map(Track::into_json).collect()
    }
}

impl Track {
    fn continues_as(&self, figure: Figure, origin: Vec3) -> bool {
        let is_near = |(_, last): &Point| last.truncate().distance(origin) < LEAP;
        self.figure == figure && self.points.last().is_some_and(is_near)
    }

    /// Moves the last point if the course has held, and otherwise adds one and says so.
    fn extend(&mut self, (time, place): Point) -> bool {
        if let (Some(course), [.., (began, start), last]) = (self.course, &mut self.points[..])
            && (*start + course * (time - *began) as f32).abs_diff_eq(place, TOLERANCE)
        {
            *last = (time, place);
            return false;
        }
        self.course = self.points.last().map(|&(then, last)| (place - last) / (time - then) as f32);
        self.points.push((time, place));
        true
    }

    fn into_json(self) -> Value {
        let (kind, detail) = match self.figure {
            Figure::Player => ("player", json!(self.entity)),
            Figure::Brush(model) => ("brush", json!(model)),
            Figure::Monster => ("monster", Value::Null),
            Figure::Shot => ("shot", Value::Null),
            Figure::Item => ("item", Value::Null),
        };
        let numbers = |&(time, at): &Point| {
            let [x, y, z, yaw] = at.to_array().map(|number| number as i64);
            (time, x, y, z, yaw)
        };
        json!({"kind": kind, "detail": detail, "points": self.points.iter().map(numbers).collect::<Vec<_>>()})
    }
}

#[test]
fn a_track_keeps_its_corners_and_breaks_at_a_teleport() {
    let mut tracks = Tracks::default();
    let path = [[0, 0], [50, 0], [100, 0], [100, 50], [100, 100], [900, 900]];
    for (time, [x, y]) in (0..).step_by(10).zip(path) {
        let origin = Vec3::new(x as f32, y as f32, 7.0);
        tracks.sample(time, vec![Sight { entity: 1, figure: Figure::Shot, origin, yaw: 0.0 }]);
    }
    let tracks = tracks.into_json();
    assert_eq!(
        tracks[0]["points"],
        json!([[0, 0, 0, 7, 0], [20, 100, 0, 7, 0], [40, 100, 100, 7, 0]])
    );
    assert_eq!(tracks[1]["points"], json!([[50, 900, 900, 7, 0]]));
}
