//! The tab of views, and what it draws over the game: flow, hull forces and the gauge.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::{
    EguiContexts,
    egui::{self, Color32, Painter, Pos2, Stroke, Ui},
};

use super::{
    plots::Gauge,
    widgets::{choice, row},
};
use crate::{HullForces, HullMotion, WaterDebugView, WaterQuery, mesh::Cameras};

/// Points of the screen between arrows of flow, and the furthest metres at which they are drawn.
const FLOW_SPACING: usize = 52;
const FLOW_RANGE: f32 = 300.0;

/// An arrow of one m/s, and one of a hull's weight, is this share of its distance long.
const FLOW_SCALE: f32 = 0.03;
const FORCE_SCALE: f32 = 0.15;

#[derive(Resource, Default)]
pub(super) struct Overlays {
    flow: bool,
    forces: bool,
}

impl Overlays {
    pub fn ui(&mut self, ui: &mut Ui, view: Option<&mut ResMut<WaterDebugView>>) {
        if let Some(view) = view {
            use WaterDebugView::*;
            let mut chosen = **view;
            row(ui, "Surface", "For all the water. It changes no setting", |ui| {
                let views = [
                    ("Shaded", Shaded),
                    ("Wireframe", Wireframe),
                    ("Levels of detail", Detail),
                    ("Normals", Normals),
                    ("Foam", Foam),
                ];
                ui.vertical(|ui| choice(ui, &mut chosen, views)).response
            });
            view.set_if_neq(chosen);
        }
        row(
            ui,
            "Arrows",
            "The surface's velocity. And each hull's weight in red, with the water's force on it in green",
            |ui| ui.checkbox(&mut self.flow, "Flow") | ui.checkbox(&mut self.forces, "Hull forces"),
        );
    }
}

/// A camera's part of the window, in egui's points.
struct Pane<'a> {
    camera: &'a Camera,
    transform: &'a GlobalTransform,
    /// Points to one of Bevy's logical pixels.
    scale: f32,
    painter: Painter,
}

impl Pane<'_> {
    fn ray(&self, at: Pos2) -> Option<Ray3d> {
        self.camera.viewport_to_world(self.transform, Vec2::new(at.x, at.y) / self.scale).ok()
    }

    fn place(&self, point: Vec3) -> Option<Pos2> {
        Some(Pos2::from(
            (self.camera.world_to_viewport(self.transform, point).ok()? * self.scale).to_array(),
        ))
    }

    /// `vector` is in shares of the distance from the camera.
    fn arrow(&self, from: Vec3, vector: Vec3, color: Color32) {
        let to = from + vector * from.distance(self.transform.translation());
        if let Some((from, to)) = self.place(from).zip(self.place(to)) {
            self.painter.arrow(from, to - from, Stroke::new(2.0, color));
        }
    }
}

pub(super) fn draw(
    (mut contexts, water): (EguiContexts, WaterQuery),
    (mut gauge, overlays): (ResMut<Gauge>, Res<Overlays>),
    (cameras, targets): (Cameras, Query<&RenderTarget>),
    hulls: Query<(&HullMotion, &HullForces)>,
) {
    let Ok(context) = contexts.ctx_mut() else { return };
    let click = gauge.is_being_placed.then(|| {
        let area = egui::Area::new("gauge".into())
            .order(egui::Order::Background)
            .fixed_pos(context.content_rect().min);
        let sheet = area
            .show(context, |ui| ui.allocate_rect(context.content_rect(), egui::Sense::click()))
            .inner;
        let sheet = sheet.on_hover_cursor(egui::CursorIcon::Crosshair);
        sheet.interact_pointer_pos().filter(|_| sheet.clicked())
    });

    for view in cameras.active() {
        let (camera, transform) = (view.camera, view.transform);
        let Some(bounds) = camera
            .logical_viewport_rect()
            .filter(|_| matches!(targets.get(view.entity), Ok(RenderTarget::Window(_))))
        else {
            continue;
        };
        let scale = camera.target_scaling_factor().unwrap_or(1.0) / context.pixels_per_point();
        let [min, max] =
            [bounds.min, bounds.max].map(|corner| Pos2::from((corner * scale).to_array()));
        let bounds = egui::Rect { min, max };
        let painter = context.layer_painter(egui::LayerId::background()).with_clip_rect(bounds);
        let pane = Pane { camera, transform, scale, painter };

        let ray = click.flatten().filter(|at| bounds.contains(*at)).and_then(|at| pane.ray(at));
        if let Some(hit) = ray.and_then(|ray| water.cast_ray(ray, f32::INFINITY)) {
            gauge.place(hit.point);
        }
        if let Some(float) = gauge.float().and_then(|point| pane.place(point)) {
            pane.painter.circle(float, 5.0, Color32::ORANGE, Stroke::new(1.5, Color32::WHITE));
        }
        if overlays.flow {
            draw_flow(&pane, &water);
        }
        for (motion, forces) in
            hulls.iter().filter(|(motion, _)| overlays.forces && motion.mass > 0.0)
        {
            let centre =
                motion.transform.translation + motion.transform.rotation * motion.centre_of_mass;
            let per_newton = FORCE_SCALE / (motion.mass * motion.gravity.length().max(1.0));
            pane.arrow(centre, motion.gravity * motion.mass * per_newton, Color32::LIGHT_RED);
            if forces.water.is_some() {
                pane.arrow(forces.centre_of_buoyancy, forces.force * per_newton, Color32::GREEN);
            }
        }
    }
}

fn draw_flow(pane: &Pane, water: &WaterQuery) {
    let bounds = pane.painter.clip_rect();
    let steps = |range: egui::Rangef| {
        (range.min as usize + FLOW_SPACING / 2..range.max as usize).step_by(FLOW_SPACING)
    };
    for at in steps(bounds.x_range())
        .flat_map(|x| steps(bounds.y_range()).map(move |y| Pos2::new(x as f32, y as f32)))
    {
        if let Some(hit) = pane.ray(at).and_then(|ray| water.cast_ray(ray, FLOW_RANGE))
            && let Some(sample) = water.sample(hit.point)
        {
            pane.arrow(hit.point, sample.velocity * FLOW_SCALE, Color32::YELLOW);
        }
    }
}
