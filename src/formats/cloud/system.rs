//! A cloud's coordinate system, and the change from it to one unit of length on all three axes.

use std::ops::Range;

use glam::{DMat3, DVec3, dvec3};

use super::samples::Cloud;
use crate::geometry::middle;
use crate::options::Column;

pub const FOOT: f64 = 0.3048;
pub const US_FOOT: f64 = 1200.0 / 3937.0;
/// The equator's radius in metres, and the square of the eccentricity, in WGS 84.
const EQUATOR: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
/// Every place on the ground or under the sea is this many metres from the Earth's centre.
const RADII: Range<f64> = 6_340_000.0..6_400_000.0;
/// Web Mercator's map ends this many metres from the equator.
const MERCATOR_EDGE: f64 = 20_050_000.0;
/// X and Y are taken for degrees if they spread less than this, and Z spreads `DEGREES_FLATNESS` times more.
const DEGREES_SPREAD: f64 = 0.1;
const DEGREES_FLATNESS: f64 = 100.0;

/// What X and Y are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Horizontal {
    /// Lengths, in a unit of this many metres.
    Lengths(f64),
    /// Longitude and latitude.
    Degrees,
    /// Metres on a map that is true only at the equator.
    Mercator,
    /// With Z, metres from the Earth's centre.
    Geocentric,
}

/// Each part is `None` if the file does not give it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CoordinateSystem {
    pub horizontal: Option<Horizontal>,
    /// Metres in a unit of Z. Without it, heights are in the unit of X and Y, or else in metres.
    pub height_unit: Option<f64>,
}

impl CoordinateSystem {
    /// This system, with the parts of `fallback` that it lacks.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            horizontal: self.horizontal.or(fallback.horizontal),
            height_unit: self.height_unit.or(fallback.height_unit),
        }
    }

    /// Brings the points to one unit, with X to the east and Y to the north, and states that unit.
    /// They stay far from their origin, as survey coordinates are.
    pub fn apply(self, cloud: &mut Cloud) {
        let Some(horizontal) = self.horizontal else { return };
        let centre = middle(&cloud.points);
        let stretch = |x: f64, y: f64, z: f64| DMat3::from_diagonal(dvec3(x, y, z));
        let height_unit = self.height_unit.unwrap_or(1.0);
        let (unit, change) = match horizontal {
            Horizontal::Lengths(unit) => {
                (unit, stretch(1.0, 1.0, self.height_unit.unwrap_or(unit) / unit))
            }
            Horizontal::Degrees if are_degrees(centre.x, centre.y) => {
                // A scan may lie across the meridian at which longitudes begin again.
                for point in &mut cloud.points {
                    point.x -= 360.0 * ((point.x - centre.x) / 360.0).round();
                }
                let [east, north] = metres_a_degree(centre.y);
                (1.0, stretch(east, north, height_unit))
            }
            Horizontal::Mercator if centre.y.abs() < MERCATOR_EDGE => {
                // This is the cosine of the latitude, to a figure that can be typed as `--scale`.
                let unit = (1e6 / (centre.y / EQUATOR).cosh()).round() / 1e6;
                (unit, stretch(1.0, 1.0, height_unit / unit))
            }
            Horizontal::Geocentric if RADII.contains(&centre.length()) => (1.0, to_level(centre)),
            // Some programs call any system in metres that they do not know geocentric.
            Horizontal::Geocentric => (1.0, DMat3::IDENTITY),
            Horizontal::Degrees | Horizontal::Mercator => {
                return cloud.warnings.push(format!(
                    "its coordinate system is ignored: in it, {:.0}, {:.0} is no place on Earth",
                    centre.x, centre.y
                ));
            }
        };
        if change != DMat3::IDENTITY {
            cloud.points.iter_mut().for_each(|point| *point = change * *point);
        }
        cloud.unit = Some(unit);
    }
}

/// The order of longitude and latitude, if axes with these ranges would make a needle of the scan as lengths.
pub fn degrees_by_spread([x, y, z]: [[f64; 2]; 3]) -> Option<[Column; 2]> {
    let [across, high] = [(x[1] - x[0]).max(y[1] - y[0]), z[1] - z[0]];
    let is_needle = 0.0 < across && across < DEGREES_SPREAD && high > DEGREES_FLATNESS * across;
    let in_order = are_degrees(x[0], y[0]).then_some([Column::Longitude, Column::Latitude]);
    let swapped = are_degrees(y[0], x[0]).then_some([Column::Latitude, Column::Longitude]);
    in_order.or(swapped).filter(|_| is_needle)
}

/// Longitudes run from -180 to 180, or from 0 to 360.
fn are_degrees(longitude: f64, latitude: f64) -> bool {
    (-180.0..=360.0).contains(&longitude) && latitude.abs() <= 90.0
}

/// The length of a degree of longitude and of one of latitude, at this latitude.
fn metres_a_degree(latitude: f64) -> [f64; 2] {
    let (sine, cosine) = latitude.to_radians().sin_cos();
    let squash = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    let across = EQUATOR / squash.sqrt();
    [across * cosine, across * (1.0 - ECCENTRICITY_SQUARED) / squash].map(f64::to_radians)
}

/// The turn from geocentric axes to east, north and up at this place.
fn to_level(place: DVec3) -> DMat3 {
    let up = place.with_z(place.z / (1.0 - ECCENTRICITY_SQUARED)).normalize();
    let east = DVec3::Z.cross(up).normalize_or(DVec3::Y);
    DMat3::from_cols(east, up.cross(east), up).transpose()
}

/// The metres in a unit of length, by the name that a heading, PROJ or WKT gives it.
pub fn unit_named(name: &str) -> Option<f64> {
    Some(match name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "").as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => 1.0,
        "cm" => 0.01,
        "mm" => 0.001,
        "km" => 1000.0,
        "in" | "inch" | "inches" => 0.0254,
        "ft" | "ift" | "foot" | "feet" => FOOT,
        "usft" | "ftus" | "sft" | "footus" | "ussurveyfoot" | "ussurveyfeet" => US_FOOT,
        _ => return None,
    })
}
