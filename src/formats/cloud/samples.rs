//! The cloud that every reader of a scan fills in, and the arithmetic that the readers share.

use glam::{DMat3, DQuat, DVec3, Quat, Vec3, Vec4};
use rayon::prelude::*;

use crate::error::Fault;
use crate::formats::limits;
use crate::geometry::Up;
use crate::options::Columns;

/// The first spherical harmonic, which turns a splat's `f_dc` into its base colour.
const SH_0: f32 = 0.282_094_8;

/// The samples of a scan. `colours` and `splats` are each either empty or as long as `points`.
#[derive(Clone, Default)]
pub struct Cloud {
    /// Positions have 64 bits, since survey coordinates run to millions of metres.
    pub points: Vec<DVec3>,
    /// Colours are sRGB, and their alpha is a splat's opacity.
    pub colours: Vec<[u8; 4]>,
    pub splats: Vec<Splat>,
    /// The last this many samples are the sky, which is drawn and never blocks.
    pub sky: usize,
    /// The number of points in the file, including those that have no position or are marked as noise.
    /// The sky is not counted.
    pub count: usize,
    /// Metres in one of the points' units, if the file or its format says so. Heights are in the same unit.
    pub unit: Option<f64>,
    /// The up axis, if the file or its format says which it is.
    pub up: Option<Up>,
    /// How the file was read, if it is a table.
    pub table: Option<TableColumns>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub struct TableColumns {
    pub columns: Columns,
    /// The name over each column. It is empty if the table has no such names.
    pub heading: Vec<String>,
}

/// The shape of a Gaussian.
#[derive(Clone, Copy, Debug)]
pub struct Splat {
    /// The standard deviations along the splat's own axes.
    pub sigma: Vec3,
    /// X, Y, Z and W of a unit quaternion.
    pub turn: [f32; 4],
}

impl Splat {
    /// The splat's axes, each as long as its standard deviation.
    pub fn axes(&self) -> [Vec3; 3] {
        let turn = glam::Mat3::from_quat(Quat::from_array(self.turn));
        [0, 1, 2].map(|axis| turn.col(axis) * self.sigma[axis])
    }
}

/// Refuses a count past the limit, before any memory is taken for it.
pub fn check_count(count: u64, are_splats: bool) -> Result<usize, Fault> {
    let (limit, what) =
        if are_splats { (limits::SPLATS, "splats") } else { (limits::POINTS, "points") };
    if count > limit as u64 {
        return Err(Fault::new(format!("it has {count} {what}; the limit is {limit}")));
    }
    Ok(count as usize)
}

pub fn cut_short(found: usize, declared: usize) -> Fault {
    Fault::new(format!(
        "the file is cut short: it has {found} of the {declared} points that it declares"
    ))
}

/// A splat's colour, from its `f_dc` and an opacity from 0 to 1.
pub fn base_colour(f_dc: Vec3, opacity: f32) -> Vec4 {
    (0.5 + SH_0 * f_dc).extend(opacity)
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// Rebuilds a unit quaternion from its three smallest parts and the index of its largest.
pub fn with_largest(smallest: Vec3, place: usize) -> [f32; 4] {
    let largest = (1.0 - smallest.length_squared()).max(0.0).sqrt();
    std::array::from_fn(
        |at| if at == place { largest } else { smallest[at - (at > place) as usize] },
    )
}

impl Cloud {
    /// The points that are not the sky's. They keep their indices.
    pub fn without_sky(&self) -> &[DVec3] {
        &self.points[..self.points.len() - self.sky]
    }

    /// `turn` is W, X, Y and Z, of any length. `colour` and its opacity run from 0 to 1.
    pub fn add_splat(&mut self, centre: DVec3, sigma: Vec3, turn: [f32; 4], colour: Vec4) {
        self.count += 1;
        if centre.is_finite() && sigma.is_finite() && !colour.is_nan() {
            let [w, x, y, z] = turn;
            let turn = Vec4::new(x, y, z, w).try_normalize().unwrap_or(Vec4::W).to_array();
            self.points.push(centre);
            self.splats.push(Splat { sigma: sigma.abs(), turn });
            self.colours.push((colour * 255.0).round().to_array().map(|part| part as u8));
        }
    }

    /// Moves `origin` to zero, and then rotates and scales the cloud about that point.
    pub fn transform(&mut self, origin: DVec3, turn: DMat3, scale: f64) {
        self.points.par_iter_mut().for_each(|point| *point = turn * (*point - origin) * scale);
        let turn = DQuat::from_mat3(&turn).as_quat();
        self.splats.par_iter_mut().for_each(|splat| {
            splat.sigma *= scale as f32;
            splat.turn = (turn * Quat::from_array(splat.turn)).to_array();
        });
    }
}
