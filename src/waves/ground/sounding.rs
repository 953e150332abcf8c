//! Tells land from an overhang, by the winding number of the faces above the water.

/// Faces that are closer than so many metres are the two sides of one sheet.
const THICKNESS: f32 = 1e-3;

/// The faces on one vertical line.
#[derive(Clone, Copy)]
pub(super) struct Sounding {
    level: f32,
    /// The highest face that is not above the level.
    below: Option<f32>,
    /// Of the faces above it: the lowest, whether that faces up, and the highest.
    above: Option<(f32, bool, f32)>,
    /// How many more of those face up than down.
    winding: i32,
}

impl Sounding {
    pub fn new(level: f32) -> Self {
        Self { level, below: None, above: None, winding: 0 }
    }

    #[inline]
    pub fn add(&mut self, height: f32, faces_up: bool) {
        if height <= self.level {
            self.below = Some(self.below.map_or(height, |it| it.max(height)));
            return;
        }
        let (lowest, lowest_faces_up, highest) = self.above.unwrap_or((height, faces_up, height));
        let is_lowest = (height, faces_up) < (lowest, lowest_faces_up);
        let lowest_faces_up = if is_lowest { faces_up } else { lowest_faces_up };
        self.above = Some((lowest.min(height), lowest_faces_up, highest.max(height)));
        self.winding += if faces_up { 1 } else { -1 };
    }

    pub fn has_faces_above(&self) -> bool {
        self.above.is_some()
    }

    /// The height of the bed, or of the land. Whatever hangs over it is left out.
    #[inline]
    pub fn ground(&self) -> Option<f32> {
        let Some((lowest, faces_up, highest)) = self.above else { return self.below };
        // With no floor, a lone sheet is terrain that has two sides or faces the wrong way.
        let is_overhang = self.winding <= 0
            && (self.below.is_some() || self.winding == 0 && highest - lowest > THICKNESS);
        match (is_overhang, self.winding == 1 && faces_up) {
            (true, _) => self.below,
            (false, true) => Some(lowest),
            (false, false) => Some(highest),
        }
    }
}
