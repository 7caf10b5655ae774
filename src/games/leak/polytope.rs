//! Convex solids that can be cut by planes. Lengths are file units.

use glam::DVec3;

use crate::geometry::{Bounds, Plane, clip_by};

/// A corner this near a plane is on it.
pub const ON_PLANE: f64 = 0.01;

#[derive(Clone)]
pub struct SolidFacet {
    /// It faces outwards.
    pub plane: Plane,
    pub corners: Vec<DVec3>,
    pub source: FacetSource,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FacetSource {
    /// A face of a brush that space has not been divided by yet.
    Brush,
    Division,
    /// A side of the box around everything.
    Outside,
}

#[derive(Clone)]
pub struct Polytope {
    pub facets: Vec<SolidFacet>,
    pub bounds: Bounds,
}

pub fn flipped(plane: Plane) -> Plane {
    Plane { normal: -plane.normal, distance: -plane.distance }
}

/// Whether any of the points is behind the plane, and whether any is in front of it.
pub fn sides_of<'a>(points: impl IntoIterator<Item = &'a DVec3>, plane: Plane) -> [bool; 2] {
    points.into_iter().fold([false; 2], |[behind, in_front], &point| {
        let height = plane.height_of(point);
        [behind || height < -ON_PLANE, in_front || height > ON_PLANE]
    })
}

/// The part of a convex polygon that is behind a plane.
pub fn behind(polygon: &[DVec3], plane: Plane) -> Vec<DVec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    let height = |corner| Some(plane.height_of(corner)).filter(|height| height.abs() > ON_PLANE);
    clip_by(polygon, &mut kept, |corner| height(corner).unwrap_or(0.0));
    kept
}

impl Polytope {
    pub fn of_box(bounds: Bounds, source: FacetSource) -> Self {
        let sides = DVec3::AXES
            .map(|axis| [Plane::through(bounds.min, -axis), Plane::through(bounds.max, axis)]);
        let planes = sides.as_flattened();
        let facet = |&plane: &Plane| SolidFacet {
            plane,
            corners: section(plane, bounds, planes.iter().copied()),
            source,
        };
        Self { facets: planes.iter().map(facet).collect(), bounds }
    }

    pub fn corners(&self) -> impl Iterator<Item = &DVec3> {
        self.facets.iter().flat_map(|facet| &facet.corners)
    }

    /// What lies behind the plane and what lies in front. The cut is a facet of each.
    pub fn split(self, plane: Plane, source: FacetSource) -> [Option<Self>; 2] {
        match sides_of(self.corners(), plane) {
            [true, true] => {}
            [false, true] => return [None, Some(self)],
            [_, false] => return [Some(self), None],
        }
        let cut = section(plane, self.bounds, self.facets.iter().map(|facet| facet.plane));
        [plane, flipped(plane)].map(|plane| {
            let kept = self.facets.iter().filter(|facet| sides_of(&facet.corners, plane)[0]);
            let kept =
                kept.map(|facet| SolidFacet { corners: behind(&facet.corners, plane), ..*facet });
            let facets =
                Vec::from_iter(kept.chain([SolidFacet { plane, corners: cut.clone(), source }]));
            let bounds = Bounds::of(facets.iter().flat_map(|facet| facet.corners.iter().copied()));
            Some(Self { facets, bounds })
        })
    }
}

/// The part of a plane that is behind all the `walls`, which close in no more than `bounds`.
fn section(plane: Plane, bounds: Bounds, walls: impl Iterator<Item = Plane>) -> Vec<DVec3> {
    let centre = bounds.centre() - plane.normal * plane.height_of(bounds.centre());
    let u = plane.normal.any_orthonormal_vector() * bounds.size().length();
    let v = plane.normal.cross(u);
    let sheet = vec![centre - u - v, centre + u - v, centre + u + v, centre - u + v];
    walls.fold(sheet, |sheet, wall| behind(&sheet, wall))
}
