//! Sliders for the hills and the brush.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{Slider, Window},
};

use crate::{
    brush::{Brush, Tool},
    ground::Hills,
};

pub fn plugin(app: &mut App) {
    app.add_plugins(EguiPlugin::default()).add_systems(EguiPrimaryContextPass, panel);
}

fn panel(mut contexts: EguiContexts, mut hills: ResMut<Hills>, mut brush: ResMut<Brush>) -> Result {
    let mut edited = hills.clone();
    Window::new("Terrain").resizable(false).show(contexts.ctx_mut()?, |ui| {
        ui.strong("Hills (these start afresh)");
        ui.add(Slider::new(&mut edited.seed, 0..=50).text("Seed"));
        ui.add(Slider::new(&mut edited.height, 0.0..=30.0).suffix(" m").text("Height"));
        ui.add(Slider::new(&mut edited.width, 5.0..=60.0).suffix(" m").text("Width"));
        ui.add(Slider::new(&mut edited.octaves, 1..=7).text("Octaves"));
        ui.add(Slider::new(&mut edited.roughness, 0.2..=0.7).text("Roughness"));
        ui.separator();
        ui.strong("Brush (left button)");
        ui.horizontal(|ui| {
            for (tool, name) in
                [(Tool::Raise, "Raise"), (Tool::Lower, "Lower"), (Tool::Paint, "Paint")]
            {
                ui.selectable_value(&mut brush.tool, tool, name);
            }
            let mut color = brush.color.to_u8_array_no_alpha();
            ui.color_edit_button_srgb(&mut color);
            brush.color = Srgba::from_u8_array_no_alpha(color);
        });
        ui.add(Slider::new(&mut brush.radius, 0.5..=12.0).suffix(" m").text("Radius"));
    });
    hills.set_if_neq(edited);
    Ok(())
}
