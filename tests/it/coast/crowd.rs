//! Hundreds of bodies.

use bevy_swell::WaterMesh;

use super::*;

fn pond(index: u32) -> (Water, Transform) {
    let water = Water {
        sea: Some(Sea { seed: index, ..Sea::wind(2.0) }),
        current: Vec2::X,
        ..Water::pond()
    };
    (
        water,
        Transform::from_xyz(
            (index % 25) as f32 * 60.0,
            index as f32 / 100.0,
            (index / 25) as f32 * 60.0,
        ),
    )
}

#[test]
fn a_pond_that_slept_among_hundreds_answers_as_one_that_was_asked_all_along() {
    let (mut crowd, mut alone) = (rig::server(), rig::server());
    let bodies: Vec<_> = (0..500).map(|index| crowd.spawn(pond(index))).collect();
    let (own, at) = (alone.spawn(pond(137)), pond(137).1.translation + vec3(3.0, -0.2, 1.0));
    let ask =
        |app: &mut App| app.water(|water| water.sample(at).map(|it| (it.height, it.velocity)));
    for round in 0..4 {
        for (app, body) in [(&mut crowd, bodies[137]), (&mut alone, own)] {
            match round {
                1 => app.get_mut::<Water>(body).tide = 0.4,
                2 => app.get_mut::<Transform>(body).translation.x += 2.0,
                3 => app.world_mut().trigger(Splash::new(at, 0.3)),
                _ => {}
            }
        }
        for _ in 0..150 {
            crowd.update();
            alone.update();
            ask(&mut alone).unwrap();
        }
        assert_eq!(ask(&mut crowd), ask(&mut alone), "round {round}");
    }

    crowd.water(|water| {
        let positions: Vec<_> = scatter(2000, 1500.0).into_iter().map(|at| at + 700.0).collect();
        let mut batch = vec![None; positions.len()];
        water.surfaces(&positions, &mut batch);
        assert!(batch.iter().flatten().count() > 50);
        assert!(positions.iter().zip(batch).all(|(at, found)| water.surface(*at) == found));
        let ray =
            Ray3d::new(at + vec3(-300.0, 30.0, 0.0), Dir3::new(vec3(10.0, -1.0, 0.0)).unwrap());
        assert_eq!(water.cast_ray(ray, f32::INFINITY).map(|hit| hit.body), Some(bodies[137]));
    });
}

#[test]
fn in_a_crowd_only_the_bodies_near_the_view_have_meshes_from_the_frame_that_they_are_seen() {
    let mut app = rig::noop();
    let bodies: Vec<_> = (0..500).map(|index| app.spawn(pond(index))).collect();
    let (camera, _) = app.camera(Vec3::ONE, 512);
    let meshes = |app: &mut App| {
        type Parts<'w, 's> =
            Query<'w, 's, (&'static WaterMesh, &'static Mesh3d, &'static ViewVisibility)>;
        app.with::<(Parts, Res<Assets<Mesh>>), _>(|(parts, meshes)| {
            let each = parts.iter().map(|(part, mesh, seen)| {
                (part.body, meshes.get(mesh).unwrap().count_vertices(), seen.get())
            });
            each.collect::<Vec<_>>()
        })
    };
    let hover = |app: &mut App, over: Vec3, height: f32| {
        *app.get_mut::<Transform>(camera) =
            Transform::from_translation(over + Vec3::Y * height).looking_at(over, Vec3::Z);
        app.update();
    };
    for index in (0..500).step_by(17) {
        hover(&mut app, pond(index).1.translation, 15.0);
        let meshes = meshes(&mut app);
        assert!(meshes.len() < 20 && meshes.contains(&(bodies[index as usize], 192 * 192, true)));
    }
    hover(&mut app, vec3(720.0, 0.0, 570.0), 900.0);
    let meshes = meshes(&mut app);
    assert!(
        meshes.iter().filter(|it| it.2).count() > 100
            && meshes.iter().all(|it| !it.2 || it.1 < 200)
    );
}

#[test]
fn a_body_that_is_enabled_again_answers_with_the_edits_that_it_missed() {
    let mut app = rig::server();
    let body = app.spawn(Water { blend_time: 0.0, ..default() });
    app.update();
    app.world_mut().entity_mut(body).insert(bevy::ecs::entity_disabling::Disabled);
    app.get_mut::<Water>(body).tide = 2.0;
    app.spawn(pond(30));
    app.updates(2);
    assert_eq!(height(&mut app, 0.0, 0.0), None);
    app.world_mut().entity_mut(body).remove::<bevy::ecs::entity_disabling::Disabled>();
    app.update();
    assert_eq!(height(&mut app, 0.0, 0.0), Some(2.0));
}

#[test]
fn each_far_lake_of_a_crowd_has_one_mesh() {
    let mut app = rig::noop();
    for index in 0..40 {
        let (water, place) = pond(index);
        app.spawn((Water { shape: WaterShape::circle(100.0), ..water }, place));
    }
    app.camera(vec3(-3000.0, 2000.0, 0.0), 512);
    app.updates(3);
    assert_eq!(app.with::<Query<&WaterMesh>, _>(|meshes| meshes.count()), 40);
}
