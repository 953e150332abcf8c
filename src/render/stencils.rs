//! Per-pixel clipping of a body: to its own outline, and out of the spaces that exclude it.
//!
//! A polygon's edges are binned into slabs along `z`, so that a pixel tests only those near it.

use std::sync::Arc;

use bevy::{
    ecs::system::SystemParam,
    math::{DAffine2, DVec2, FloatOrd},
    prelude::*,
    render::render_resource::TextureFormat,
};

use super::{
    texture::new_image,
    uniform::{MAX_STENCILS, Stencil},
};
use crate::{
    body::{Basin, Body, BodyIndex},
    boxes,
    mesh::Cameras,
    settings::{
        Overlap,
        geometry::{Outline, Polygon},
    },
};

/// Texels to a row. `shaders/stencils.wesl` has the same.
const WIDTH: usize = 1024;

/// The outlines that clip one body.
#[derive(Default)]
pub(super) struct Stencils {
    pub uniforms: Vec<Stencil>,
    /// For each polygon, a texel for each slab with the range of its edges, and then a texel for each edge.
    pub image: Handle<Image>,
    polygons: Vec<Arc<Polygon>>,
}

#[derive(SystemParam)]
pub(super) struct StencilBuilder<'w, 's> {
    index: Res<'w, BodyIndex>,
    bodies: Query<'w, 's, &'static Body>,
    cameras: Cameras<'w, 's>,
    nearest: Local<'s, Vec<(FloatOrd, Entity)>>,
    polygons: Local<'s, Vec<Arc<Polygon>>>,
    blank: Local<'s, Option<Handle<Image>>>,
}

impl StencilBuilder<'_, '_> {
    /// Brings a body's stencils up to date. Only a change of polygons makes a new image.
    pub fn update(&mut self, body: &Body, stencils: &mut Stencils, images: &mut Assets<Image>) {
        self.find_spaces(body);
        let own = (!body.frame().has_free_edge()).then_some((body.basin(), true));
        let spaces = self.nearest.iter().filter_map(|(_, space)| self.bodies.get(*space).ok());
        let all = own.into_iter().chain(spaces.map(|it| (it.basin(), false)));

        stencils.uniforms.clear();
        self.polygons.clear();
        let mut first = 0;
        for (body, is_own) in all {
            let Some(outline) = body.domain.outline() else { continue };
            stencils.uniforms.push(stencil(body, outline, is_own, first));
            if let Outline::Polygon(polygon) = outline {
                first += polygon.starts.len() - 1 + polygon.edges.len();
                self.polygons.push(polygon.clone());
            }
        }
        let (new, old) = (self.polygons.iter(), stencils.polygons.iter());
        if self.polygons.is_empty() {
            stencils.image.clone_from(self.blank.get_or_insert_with(|| images.add(image(&[]))));
        } else if new.map(Arc::as_ptr).ne(old.map(Arc::as_ptr)) {
            stencils.image = images.add(image(&self.polygons));
        }
        stencils.polygons.clone_from(&self.polygons);
    }

    /// Finds the excluding spaces nearest to a camera, sorted by entity so that the order is stable.
    fn find_spaces(&mut self, body: &Body) {
        self.nearest.clear();
        let frame = body.frame();
        let [low, high] = [frame.extent.low, frame.extent.high].map(|height| height + frame.level);
        for &entity in self.index.spaces() {
            let Ok(space @ Body { cover: Some(bounds), .. }) = self.bodies.get(entity) else {
                continue;
            };
            let space = space.basin();
            let [bottom, top] = heights(space);
            if space.domain.area() < frame.domain.area()
                && (bottom < high && top > low - frame.depth)
                && body.cover.is_none_or(|own| !own.intersect(*bounds).is_empty())
            {
                let distance =
                    self.cameras.nearest(|eye| boxes::distance_squared(*bounds, eye.xz()));
                self.nearest.push((distance.unwrap_or(FloatOrd(0.0)), entity));
            }
        }
        self.nearest.sort_unstable();
        self.nearest.truncate(MAX_STENCILS - 1);
        self.nearest.sort_unstable_by_key(|(_, entity)| *entity);
    }
}

/// The world `y` of the bottom and the top of a body's space.
fn heights(body: &Basin) -> [f32; 2] {
    [-body.depth, body.overlap.headroom().unwrap_or(0.0)].map(|height| body.pose.origin.y + height)
}

/// `first` is the texel at which a polygon starts.
fn stencil(body: &Basin, outline: &Outline, is_own: bool, first: usize) -> Stencil {
    // A rectangle and a circle go from -1 to 1, and a polygon's `z` is counted in slabs.
    let (kind, scale, top, slabs) = match outline {
        Outline::Rectangle(half) => (0, half.recip(), 0.0, 0),
        Outline::Circle(radius) => (1, Vec2::splat(radius.recip()), 0.0, 0),
        Outline::Polygon(it) => (2, Vec2::splat(it.density), it.bounds.min.y, it.starts.len() - 1),
    };
    let transform = DAffine2::from_scale(scale.as_dvec2())
        * DAffine2::from_translation(DVec2::NEG_Y * f64::from(top))
        * DAffine2::from_scale(body.pose.stretch.xz().as_dvec2().recip())
        * body.pose.to_world().inverse();
    Stencil {
        turn: transform.matrix2.as_mat2().to_cols_array(),
        offset: transform.translation.as_vec2(),
        heights: heights(body).into(),
        kind,
        first: first as u32,
        slabs: slabs as u32,
        // An edge that other water meets must leave no gap.
        role: u32::from(is_own) + u32::from(is_own && body.overlap == Overlap::Shared),
    }
}

fn texels(polygon: &Polygon) -> impl Iterator<Item = [u32; 4]> {
    let slabs = polygon.starts.len() as u32 - 1;
    let ranges =
        polygon.starts.array_windows().map(move |[start, end]| [slabs + start, slabs + end, 0, 0]);
    let place = |point: Vec2| (point - Vec2::Y * polygon.bounds.min.y) * polygon.density;
    ranges.chain(polygon.edges.iter().map(move |edge| bytemuck::cast(edge.map(place))))
}

/// Packs the polygons into a texture. Floats are stored as bits, since not every backend can bind them.
fn image(polygons: &[Arc<Polygon>]) -> Image {
    let mut all: Vec<_> = polygons.iter().flat_map(|polygon| texels(polygon)).collect();
    all.resize(all.len().max(1).next_multiple_of(WIDTH), [0; 4]);
    let size = UVec3::new(WIDTH as u32, (all.len() / WIDTH) as u32, 1);
    new_image(size, TextureFormat::Rgba32Uint, bytemuck::cast_slice(&all).to_vec())
}
