//! Quake's angles: pitch, yaw and roll in degrees, with the roundings that mods rely on.

use std::f64::consts::PI;

use glam::Vec3;
use multiprogs_vm::Vector;

use crate::trig;

/// The directions forward, right and up of someone who looks along these angles.
#[inline]
pub fn angle_vectors([pitch, yaw, roll]: Vector) -> [Vector; 3] {
    let ((sin_pitch, cos_pitch), (sin_yaw, cos_yaw)) = (sin_cos(pitch), sin_cos(yaw));
    let (sin_roll, cos_roll) = sin_cos(roll);
    let (tilt_x, tilt_y) = (sin_roll * sin_pitch, cos_roll * sin_pitch);
    [
        [cos_pitch * cos_yaw, cos_pitch * sin_yaw, -sin_pitch],
        [
            cos_roll * sin_yaw - tilt_x * cos_yaw,
            -tilt_x * sin_yaw - cos_roll * cos_yaw,
            -sin_roll * cos_pitch,
        ],
        [
            tilt_y * cos_yaw + sin_roll * sin_yaw,
            tilt_y * sin_yaw - sin_roll * cos_yaw,
            cos_roll * cos_pitch,
        ],
    ]
}

#[inline]
fn sin_cos(degrees: f32) -> (f32, f32) {
    // Pitch and roll are zero for nearly everything that walks.
    if degrees == 0.0 {
        return (degrees, 1.0);
    }
    // Engines round the angle to a float, and then work in double precision.
    trig::sin_cos((f64::from(degrees) * (PI / 180.0)) as f32)
}

/// An angle brought into 0..360, in the 65,536 steps that the network carries.
pub fn angle_mod(degrees: f32) -> f32 {
    let steps = (f64::from(degrees) * (65536.0 / 360.0)) as i64 & 0xffff;
    (steps as f64 * (360.0 / 65536.0)) as f32
}

/// The yaw after turning the short way towards `ideal`, by at most `speed`.
pub(crate) fn turn_towards(yaw: f32, ideal: f32, speed: f32) -> Option<f32> {
    let yaw = angle_mod(yaw);
    let turn = match ideal - yaw {
        0.0 => return None,
        turn @ 180.0.. => turn - 360.0,
        turn @ ..=-180.0 => turn + 360.0,
        turn => turn,
    };
    Some(angle_mod(yaw + if turn > 0.0 { turn.min(speed) } else { turn.max(-speed) }))
}

/// How finely `vectoyaw` and `vectoangles` answer.
#[derive(Clone, Copy)]
pub(crate) enum Precision {
    /// Cut to whole degrees, as NetQuake does.
    Whole,
    /// Uncut, as mvdsv does.
    Exact,
}

impl Precision {
    pub(crate) fn yaw(self, [x, y, _]: Vector) -> f32 {
        if x == 0.0 && y == 0.0 { 0.0 } else { self.bearing(y, x) }
    }

    pub(crate) fn angles(self, direction @ [x, y, z]: Vector) -> Vector {
        if x == 0.0 && y == 0.0 {
            return [if z > 0.0 { 90.0 } else { 270.0 }, 0.0, 0.0];
        }
        [self.bearing(z, (x * x + y * y).sqrt()), self.yaw(direction), 0.0]
    }

    fn bearing(self, across: f32, along: f32) -> f32 {
        let exact = trig::atan2(across, along) * 180.0 / PI;
        let degrees = match self {
            Precision::Whole => exact as i32 as f32,
            Precision::Exact => exact as f32,
        };
        std::hint::select_unpredictable(degrees < 0.0, degrees + 360.0, degrees)
    }
}

/// The angles of a model whose nose points along `forward` and whose top leans towards `up`.
pub(crate) fn angles_with_roll(forward: Vector, up: Vector) -> Vector {
    let [pitch, yaw, _] = Precision::Exact.angles(forward);
    if forward[..2] == [0.0; 2] {
        // With the nose straight up or down, only the top can say which way it faces.
        let facing = if forward[2] > 0.0 { up.map(|part| -part) } else { up };
        return [pitch, Precision::Exact.yaw(facing), 0.0];
    }
    let [_, right, level_up] = angle_vectors([-pitch, yaw, 0.0]).map(Vec3::from);
    [pitch, yaw, Precision::Exact.bearing(right.dot(up.into()), level_up.dot(up.into()))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn right_is_clockwise_from_forward_and_positive_pitch_looks_down() {
        let rounded = |angles| angle_vectors(angles).map(|axis| axis.map(f32::round));
        assert_eq!(rounded([0.0, 90.0, 0.0]), [[0., 1., 0.], [1., 0., 0.], [0., 0., 1.]]);
        assert_eq!(rounded([90.0, 0.0, 0.0]), [[0., 0., -1.], [0., -1., 0.], [1., 0., 0.]]);
        assert_eq!(rounded([0.0, 0.0, 90.0]), [[1., 0., 0.], [0., 0., -1.], [0., -1., 0.]]);
    }

    #[test]
    fn turning_takes_the_short_way() {
        assert_eq!(turn_towards(0.0, 270.0, 45.0), Some(315.0));
        assert_eq!(turn_towards(315.0, 45.0, 180.0), Some(45.0));
        assert_eq!(turn_towards(450.0, 90.0, 10.0), None);
    }

    #[test]
    fn netquake_cuts_to_whole_degrees() {
        assert_eq!(Precision::Whole.angles([2.0, -1.0, 0.0]), [0.0, 334.0, 0.0]);
        assert!((Precision::Exact.yaw([2.0, -1.0, 0.0]) - 333.435).abs() < 1e-3);
    }
}
