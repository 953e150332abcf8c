//! One cascade's texels at one tick, and the foam that it hands on to the next.

use std::sync::{Arc, OnceLock};

use super::layers::to_texel;
use crate::waves::sea::{
    Forecast, Recipe,
    ladder::{CASCADES, SIDE},
};

/// A texel of 1 stands for this many standard deviations of its cascade's slope.
pub(super) const RANGE: f32 = 4.0;

/// The seconds in which the memory of a crest falls to `1/e`, for each cascade.
const FOAM_LIFE: [f64; CASCADES] = [6.0, 4.0, 2.5, 1.2, 0.0];

/// After a gap longer than its life, foam is laid from so many earlier times, so that it looks used.
const RUN_UP: u32 = 6;

/// The most that each texel was pinched lately, fading, and when that was.
#[derive(Clone, Default)]
pub(super) struct Foam {
    pub pinches: Vec<f32>,
    time: Option<f64>,
}

/// It is painted when it is first read, by any thread.
pub(super) struct Picture {
    pub recipe: Recipe,
    forecast: Forecast,
    before: Arc<Foam>,
    painted: OnceLock<(Vec<[u8; 4]>, Arc<Foam>)>,
}

impl Picture {
    pub fn new(recipe: Recipe, forecast: &Forecast, before: &Arc<Foam>) -> Self {
        Self {
            recipe,
            forecast: forecast.clone(),
            before: before.clone(),
            painted: OnceLock::new(),
        }
    }

    pub fn follows(&self, foam: &Arc<Foam>) -> bool {
        Arc::ptr_eq(&self.before, foam)
    }

    /// A texel is the slope along `x`, the pinch, the slope along `z`, and the foam.
    pub fn painted(&self) -> &(Vec<[u8; 4]>, Arc<Foam>) {
        self.painted.get_or_init(|| {
            let (recipe, mut foam) = (&self.recipe, Foam::clone(&self.before));
            let life = FOAM_LIFE[recipe.cascade];
            let is_recent = |last| (f64::MIN_POSITIVE..life).contains(&(recipe.time - last));
            if life > 0.0 && !foam.time.is_some_and(is_recent) {
                foam.time = None;
                for step in (1..=RUN_UP).rev() {
                    let earlier = recipe.time - life * f64::from(step) / f64::from(RUN_UP);
                    foam.lay(&self.forecast.recipe(recipe.cascade, earlier), |_, _, _| {});
                }
            }

            let (mut texels, scale) =
                (vec![[0; 4]; SIDE * SIDE], 127.0 / (RANGE * recipe.own.slope));
            let (rows, _) = texels.as_chunks_mut::<SIDE>();
            foam.lay(
                recipe,
                #[inline(always)]
                |z, slopes, foam| {
                    for (x, texel) in rows[z].iter_mut().enumerate() {
                        *texel =
                            to_texel([slopes[0][x], slopes[1][x], slopes[2][x], foam[x]], scale);
                    }
                },
            );
            (texels, Arc::new(foam))
        })
    }
}

impl Foam {
    /// Calls `take` with each row's slopes and foam.
    #[inline(always)]
    fn lay(
        &mut self,
        recipe: &Recipe,
        mut take: impl FnMut(usize, &[[f32; SIDE]; 3], &[f32; SIDE]),
    ) {
        let elapsed = self.time.replace(recipe.time).map(|last| (recipe.time - last).abs());
        let kept =
            elapsed.map_or(0.0, |elapsed| (-elapsed / FOAM_LIFE[recipe.cascade]).exp() as f32);
        self.pinches.resize(SIDE * SIDE, 0.0);
        let (foam, _) = self.pinches.as_chunks_mut::<SIDE>();
        recipe.slopes(
            #[inline(always)]
            |z, slopes| {
                for (foam, pinch) in foam[z].iter_mut().zip(slopes[1]) {
                    *foam = if *foam * kept > pinch { *foam * kept } else { pinch };
                }
                take(z, slopes, &foam[z]);
            },
        );
    }
}
