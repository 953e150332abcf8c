//! All of a body's ripple fields at one time.

use std::{f32::consts::TAU, sync::Arc};

use bevy::math::{DVec2, Rect, Vec2, Vec4};

use super::{
    RATE, RippleField,
    heights::{FieldWindow, MARGIN, RippleHeights},
};
use crate::boxes::Boxes;

/// Cells to the usual wavelength of a field.
const USUAL_WAVE: f32 = 8.0;

pub(crate) struct RippleFrame {
    pub fields: Vec<FieldView>,
    /// How far it is from the last tick to the next.
    pub share: f32,
    tree: Boxes<usize>,
}

/// One field's heights, and where they lie.
pub(crate) struct FieldView {
    pub heights: Arc<RippleHeights>,
    pub window: FieldWindow,
    /// The hull that makes these waves, and so does not feel them.
    maker: Option<u64>,
}

impl RippleFrame {
    /// `drift` is how far a current has carried the fields.
    pub fn new<'a>(
        fields: impl Iterator<Item = (&'a RippleField, Option<u64>)>,
        drift: DVec2,
        share: f32,
    ) -> Self {
        let view = |(field, maker): (&RippleField, _)| FieldView {
            window: field.heights.window(drift),
            heights: field.heights.clone(),
            maker,
        };
        let fields: Vec<_> = fields.map(view).collect();
        let tree = Boxes::new(fields.iter().map(|field| field.window.bounds()).zip(0..).collect());
        Self { fields, share, tree }
    }

    /// The fields that reach into an area, but for those that `except` makes.
    #[inline(always)]
    pub fn fields_in(&self, area: Rect, except: Option<u64>) -> impl Iterator<Item = &FieldView> {
        let fields = self.tree.touching(area).map(|index| &self.fields[index]);
        fields.filter(move |field| except.is_none() || field.maker != except)
    }
}

impl FieldView {
    /// The wavenumber of the field's typical waves.
    #[inline(always)]
    pub fn wavenumber(&self) -> f32 {
        TAU / USUAL_WAVE * self.window.scale.min_element() as f32
    }

    /// Whether a mesh with so many metres between its vertices shows any of it.
    #[cfg(feature = "render")]
    pub fn is_shown_at(&self, spacing: f32) -> bool {
        self.share_shown(spacing) > 0.0
    }

    #[inline(always)]
    fn share_shown(&self, spacing: f32) -> f32 {
        (2.0 - self.wavenumber() * (4.0 / TAU) * spacing).clamp(0.0, 1.0)
    }

    /// Reads the field at up to `N` points. `point` gives each one's position, and the metres between a
    /// mesh's vertices there: the field fades out where those are too far apart for its usual waves.
    ///
    /// `take` gets a point's index and its height. With `RATES`, the slope along `x` and `z` and the vertical velocity follow that.
    #[inline(always)]
    pub fn read<const N: usize, const RATES: bool>(
        &self,
        share: f32,
        count: usize,
        point: impl Fn(usize) -> (DVec2, f32),
        mut take: impl FnMut(usize, Vec4),
    ) {
        let Self { heights, window, .. } = self;
        let scale = window.scale.as_vec2();
        // Locating the points is a loop of its own, which vectorises.
        let (mut firsts, [mut xs, mut zs, mut shown]) = ([0; N], [[0.0; N]; 3]);
        for i in 0..count.min(N) {
            let (position, spacing) = point(i);
            let cells = (position * window.scale + window.offset).as_vec2();
            (firsts[i], xs[i], zs[i]) = window.locate(cells);
            let is_near = (cells.abs() - window.half).cmplt(Vec2::splat(MARGIN)).all();
            shown[i] = if is_near { self.share_shown(spacing) } else { 0.0 };
        }
        let per_unit = Vec4::new(1.0, scale.x, scale.y, RATE as f32);
        for i in (0..count.min(N)).filter(|i| shown[*i] > 0.0) {
            take(i, heights.read::<RATES>(firsts[i], xs[i], zs[i], share) * per_unit * shown[i]);
        }
    }
}

/// Comparing addresses is enough, since a field copies its heights if it ticks while they are shared.
impl PartialEq for RippleFrame {
    fn eq(&self, other: &Self) -> bool {
        let key =
            |field: &FieldView| (Arc::as_ptr(&field.heights), field.window.offset, field.maker);
        self.share == other.share && self.fields.iter().map(key).eq(other.fields.iter().map(key))
    }
}
