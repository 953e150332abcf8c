//! Beds, rivers and crowds of ponds, each against the same without them.

use std::hint::black_box;

use bevy::{ecs::system::SystemState, prelude::*, time::TimeUpdateStrategy};
use bevy_swell::prelude::*;

use crate::{
    Times,
    clock::{Cost, mean},
    headless::FRAME,
    ocean,
    timing::{self, Busy},
};

/// The default ocean, on a shelf that rises to a long island along `x`.
pub fn around_island() -> Water {
    let ground = |at: Vec2| {
        (40.0 - (at + Vec2::Y * 90.0).distance(Vec2::X * at.x.clamp(-150.0, 60.0))) / 20.0
    };
    let heights = Heightmap::from_fn(Vec2::splat(1000.0), UVec2::splat(513), ground).unwrap();
    Water { bed: Bed::Heights(heights), ..Water::ocean() }
}

/// Four near the origin, and the rest over a square kilometre beside them.
fn ponds(count: u32) -> impl Iterator<Item = (Water, Transform)> {
    (0..count).map(|index| {
        let (cell, spacing, start) = if index < 4 { (2, 20.0, -10.0) } else { (23, 45.0, 100.0) };
        let at = UVec2::new(index % cell, index / cell).as_vec2() * spacing + start;
        (Water::pond(), Transform::from_xyz(at.x, 0.0, at.y))
    })
}

/// Whole frames, and not less an idle one, since a crowd costs what it does whether it moves or not.
pub fn crowd_frame() -> Times {
    let mut apps = [500, 4].map(|count| {
        let mut app =
            timing::app(|app| _ = app.add_plugins((WaterPlugin, ocean::leave_out_rasterising)));
        app.world_mut().spawn_batch(ponds(count));
        ocean::camera(
            app.world_mut(),
            UVec2::new(640, 360),
            Transform::from_xyz(22.0, 9.0, 22.0).looking_at(Vec3::ZERO, Vec3::Y),
        );
        (0..4).for_each(|_| _ = timing::turn(&mut app, true));
        app
    });
    let turns = [(); 8].map(|()| apps.each_mut().map(|app| timing::turn(app, true)));
    [0, 1].map(|side| mean(&turns.map(|turn| turn[side])))
}

pub fn server() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WaterPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    timing::in_one_thread(app)
}

/// A thousand heights, one at a time, in a square of so many metres.
fn heights(app: &mut App, centre: Vec2, metres: f32) -> Cost {
    let step = Vec2::new(0.754_877_7, 0.569_840_3);
    let points: Vec<_> =
        (0..1000).map(|i| centre + ((step * i as f32).fract() - 0.5) * metres).collect();
    app.update();
    let mut state = SystemState::<WaterQuery>::new(app.world_mut());
    let water = state.get(app.world()).unwrap();
    timing::call(|| points.iter().for_each(|at| _ = black_box(water.height(*at).unwrap())))
}

pub fn crowd_query() -> Times {
    [500, 4].map(|count| {
        let mut app = server();
        app.world_mut().spawn_batch(ponds(count));
        heights(&mut app, Vec2::splat(10.0), 15.0)
    })
}

pub fn surf_query() -> Times {
    [around_island(), Water::ocean()].map(|water| {
        let mut app = server();
        app.world_mut().spawn(water);
        heights(&mut app, Vec2::Y * 20.0, 100.0)
    })
}

/// It winds for 3 km.
pub fn long_river() -> Water {
    let points = (0..75).map(|index| index as f32 * 40.0).map(|x| RiverPoint {
        position: Vec3::new(x, -x / 200.0, 15.0 * (x / 50.0).sin()),
        width: 12.0,
        ..default()
    });
    Water::river(WaterShape::river(points))
}

/// From its bank, against the default ocean.
pub fn river_frame() -> Times {
    let mut app = timing::app(|app| {
        app.add_plugins((WaterPlugin, ocean::leave_out_rasterising)).add_systems(
            Update,
            |busy: Res<Busy>, mut clock: ResMut<WaterClock>| {
                if busy.now { clock.unpause() } else { clock.pause() }
            },
        );
    });
    app.world_mut().spawn(long_river());
    ocean::camera(
        app.world_mut(),
        UVec2::new(16, 9),
        Transform::from_xyz(0.0, 3.0, 8.0).looking_to(Vec3::X, Vec3::Y),
    );
    [timing::frame(&mut app), ocean::measure(default())]
}

/// A step in which the bed is dug and the surf is asked about, against one in which it is only asked about.
pub fn bed_edit() -> Times {
    let mut app = server();
    let body = app.world_mut().spawn(around_island()).id();
    let mut state = SystemState::<WaterQuery>::new(app.world_mut());
    [true, false].map(|is_dug| {
        timing::call(|| {
            if is_dug
                && let Bed::Heights(heights) =
                    &mut app.world_mut().get_mut::<Water>(body).unwrap().bed
            {
                heights.edit(Rect::new(-5.0, -5.0, 5.0, 5.0), |_, height| height - 0.001).unwrap();
            }
            app.update();
            black_box(state.get(app.world()).unwrap().height(Vec2::ZERO).unwrap());
        })
    })
}
