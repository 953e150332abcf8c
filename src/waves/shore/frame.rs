//! A body's surf at one time, and the work that is done ahead for the next.

use std::sync::{Arc, atomic::Ordering};

use bevy::{math::I64Vec2, platform::collections::HashSet};

use super::{
    Coast, CoastHistory, Offshore,
    block::BlockFrame,
    grid::{INFLUENCE, Square, Window},
    rays,
    train::Trains,
};
use crate::{
    cache::OnceMap,
    parallel::{self, lock},
    waves::ground::Area,
};

/// The metres from ground beyond which waves are no higher than in open water.
const SHOALING_DISTANCE: f64 = 600.0;

/// Nothing is traced until it is read.
pub(crate) struct SurfFrame {
    /// The ground that is fading out and the ground that is fading in, and the share of the second.
    pub(super) coasts: [Option<CoastFrame>; 2],
    pub(super) share: f32,
}

/// The surf over one version of the ground.
pub(super) struct CoastFrame {
    pub coast: Arc<Coast>,
    pub trains: Trains,
    time: f64,
    blocks: OnceMap<Square, Option<BlockFrame>>,
}

impl SurfFrame {
    /// How many times as high as in open water a train can get.
    pub const REACH: f32 = 1.5 * rays::MOST_GAIN;

    /// `None` if there is no ground at the waves' time.
    pub fn new(history: &CoastHistory, offshore: Offshore) -> Option<Self> {
        let time = offshore.waves.time;
        let frame = |coast: &Arc<Coast>| {
            let trains = Trains::new(offshore, coast.floor, time);
            CoastFrame { coast: coast.clone(), trains, time, blocks: OnceMap::default() }
        };
        let (coasts, share) = history.at(time);
        coasts
            .iter()
            .any(Option::is_some)
            .then(|| Self { coasts: coasts.map(|it| it.map(frame)), share })
    }

    /// Whether the ground can change the waves in an area at all.
    #[cfg_attr(not(feature = "render"), expect(dead_code))]
    pub fn is_felt_in(&self, area: Area) -> bool {
        self.has_ground_in(area.inflated(INFLUENCE))
    }

    /// Whether it can make them higher.
    pub fn can_shoal_in(&self, area: Area) -> bool {
        self.has_ground_in(area.inflated(SHOALING_DISTANCE))
    }

    fn has_ground_in(&self, area: Area) -> bool {
        self.coasts.iter().flatten().any(|frame| frame.coast.seafloor.is_near(area))
    }

    /// Starts to trace, in the background, what will be read at a `later` time: the blocks that have just been
    /// read and their neighbours, in the weather and the tide of then, over any ground that is about to fade in.
    pub fn work_ahead(&self, history: &CoastHistory, offshore: Offshore, later: f64) {
        let mut read = HashSet::new();
        self.coasts.iter().flatten().for_each(|frame| read.extend(lock(&frame.coast.read).drain()));
        let ([old, new], _) = history.at(offshore.waves.time);
        let current = if self.share > 0.0 { new } else { old };
        let upcoming = history.upcoming(offshore.waves.time);
        for coast in upcoming.into_iter().chain(current) {
            if !read.is_empty() && !coast.is_working_ahead.swap(true, Ordering::Relaxed) {
                let (trains, read) = (Trains::new(offshore, coast.floor, later), read.clone());
                let is_unread = upcoming.is_some_and(|it| Arc::ptr_eq(it, coast));
                parallel::ahead(coast, move |coast| {
                    coast.prepare(&read, &trains, is_unread);
                    coast.is_working_ahead.store(false, Ordering::Relaxed);
                });
            }
        }
    }
}

impl Coast {
    fn prepare(&self, blocks: &HashSet<Square>, trains: &Trains, is_unread: bool) {
        for block in blocks.iter().filter(|it| is_unread && it.level < self.grids.levels) {
            self.block_waves(*block, trains);
        }
        let around = blocks.iter().flat_map(|&Square { level, index }| {
            let indices = Window { level, first: index - I64Vec2::ONE, last: index + I64Vec2::ONE };
            indices.nodes().map(move |index| Square { level, index })
        });
        let (below, above) = trains.traced_tides();
        for block in around.filter(|it| it.level < self.grids.levels).collect::<HashSet<_>>() {
            for train in
                trains.all.iter().filter(|_| !self.block(block).is_high_ground(trains.tide))
            {
                for tide in std::iter::once(below).chain(above.map(|(tide, _)| tide)) {
                    self.prepare_tables(block.block(), &train.incident(), tide);
                }
            }
        }
    }
}

impl CoastFrame {
    /// `None` where the waves are as in open water.
    #[inline]
    pub fn block(&self, square: Square) -> Option<&BlockFrame> {
        let make = || {
            lock(&self.coast.read).insert(square);
            BlockFrame::new(&self.coast, square, &self.trains, self.time)
        };
        self.blocks.get_or_init(square, make).as_ref()
    }
}
