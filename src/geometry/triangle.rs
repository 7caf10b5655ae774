//! Triangles and polygons.

use glam::DVec3;

/// The corners of a triangle, in metres.
pub type Corners = [DVec3; 3];

/// The triangle's normal, twice as long as its area. It faces the counter-clockwise side.
pub fn area_normal([a, b, c]: &Corners) -> DVec3 {
    (b - a).cross(c - a)
}

/// The mean of some points.
pub fn centroid(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

/// The triangles of a convex polygon.
pub fn fan<T: Copy>(polygon: &[T]) -> impl Iterator<Item = [T; 3]> {
    (2..polygon.len()).map(move |i| [polygon[0], polygon[i - 1], polygon[i]])
}

/// The point of an edge in a plane that is nearest to `point`.
#[cfg(feature = "app")]
pub fn nearest_on_edge([from, to]: [glam::DVec2; 2], point: glam::DVec2) -> glam::DVec2 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    from + (to - from) * share.clamp(0.0, 1.0)
}

/// How much of each corner there is in a point of the triangle's plane.
#[cfg(feature = "app")]
pub fn shares_of(corners: &Corners, point: DVec3) -> [f64; 3] {
    let whole = area_normal(corners);
    [0, 1, 2].map(|corner| {
        let mut part = *corners;
        part[corner] = point;
        area_normal(&part).dot(whole) / whole.length_squared().max(f64::MIN_POSITIVE)
    })
}

/// Whether some of the triangle is less than `distance` from a point.
#[cfg(feature = "app")]
pub fn is_within(corners: &Corners, point: DVec3, distance: f64) -> bool {
    let normal = area_normal(corners).normalize_or_zero();
    let is_near_edge = |corner: usize| {
        let (from, along) = (corners[corner], corners[(corner + 1) % 3] - corners[corner]);
        let share = (point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
        point.distance(from + along * share.clamp(0.0, 1.0)) < distance
    };
    normal.dot(point - corners[0]).abs() < distance
        && (shares_of(corners, point).iter().all(|&share| share > 0.0) || (0..3).any(is_near_edge))
}
