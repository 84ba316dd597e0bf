use proptest::prelude::*;

use super::*;

#[derive(Clone, Debug)]
enum Operation {
    Split(Direction),
    Focus,
    Remove,
    Resize(Direction, u16),
    Swap,
    Hide,
    Fold(u16),
    Zoom,
    Preset(usize),
}

fn direction() -> impl Strategy<Value = Direction> {
    prop::sample::select(vec![Direction::Left, Direction::Right, Direction::Up, Direction::Down])
}

fn area() -> impl Strategy<Value = Area> {
    prop_oneof![(1..6u16, 1..6u16), (20..300u16, 10..90u16)]
        .prop_map(|(cols, rows)| Size { cols, rows }.into())
}

/// A tab after any operations, each on any pane and at any window size.
fn tab() -> impl Strategy<Value = Tab> {
    let operation = prop_oneof![
        6 => direction().prop_map(Operation::Split),
        4 => (direction(), 1..40u16).prop_map(|(direction, cells)| Operation::Resize(direction, cells)),
        1 => (0..200u16).prop_map(Operation::Fold),
        1 => (0..Preset::ALL.len()).prop_map(Operation::Preset),
        5 => prop::sample::select(vec![Operation::Focus, Operation::Remove, Operation::Swap, Operation::Hide, Operation::Zoom]),
    ];
    prop::collection::vec((operation, any::<prop::sample::Index>(), area()), 0..30).prop_map(|steps| {
        let sidebar = vec![
            (Extent::Cells(26), Node::Pane(PaneId(100))),
            (Extent::Share(Extent::WHOLE), Node::Pane(PaneId(101))),
        ];
        let mut tab = Tab::new(Node::Split(Axis::Columns, sidebar));
        for (number, (operation, pick, area)) in (0..).zip(steps) {
            let pane = *pick.get(&tab.panes());
            match operation {
                Operation::Split(direction) => tab.split(pane, direction, PaneId(number)),
                Operation::Focus => tab.focus(pane),
                Operation::Remove => _ = tab.remove(pane),
                Operation::Resize(direction, cells) => tab.resize(pane, direction, cells, area),
                Operation::Swap => tab.swap(pane, tab.focused()),
                Operation::Hide => _ = tab.hide(pane),
                Operation::Fold(cols) => tab.set_fold_below(pane, cols),
                Operation::Zoom => tab.zoomed = !tab.zoomed,
                Operation::Preset(index) => tab.apply(Preset::ALL[index].1),
            }
        }
        tab
    })
}

fn cell_sizes(tab: &Tab, area: Area) -> Vec<Area> {
    tab.arrange(area).frames.into_iter().map(|(_, frame)| frame).collect()
}

proptest! {
    #![proptest_config(crate::seeded_cases(400))]

    #[test]
    fn panes_and_dividers_cover_every_cell_once(tab in tab(), area in area()) {
        let arrangement = tab.arrange(area);
        let dividers = arrangement.dividers.iter().map(|divider| Area { x: divider.x, y: divider.y, cols: 1, rows: divider.rows });
        let mut covers = vec![vec![0; area.cols.into()]; area.rows.into()];
        for part in arrangement.frames.iter().map(|(_, frame)| *frame).chain(dividers) {
            prop_assert!(part.cols > 0 && part.rows > 0);
            for y in part.y..part.y + part.rows {
                (part.x..part.x + part.cols).for_each(|x| covers[usize::from(y)][usize::from(x)] += 1);
            }
        }
        prop_assert!(covers.iter().flatten().all(|count| *count == 1));
        prop_assert!(arrangement.frame(tab.focused()).is_some());
    }

    #[test]
    fn a_layout_file_gives_back_the_same_cells(tab in tab(), area in area()) {
        let awkward = |id: PaneId| PaneSpec {
            name: Some(format!("\"pane\"\n{id}")),
            command: Some(CommandLine::Words(vec!["a b".into(), "'\\".into()])),
            ..PaneSpec::default()
        };
        let written = LayoutSpec { tabs: vec![tab.describe(awkward)], active: 0 };
        let read: LayoutSpec = toml::from_str(&written.to_toml()).unwrap();
        prop_assert_eq!(&read, &written);
        let mut next = (0..).map(PaneId);
        let loaded = Tab::from_spec(&read.tabs[0], |_| next.next().unwrap());
        prop_assert_eq!(cell_sizes(&loaded, area), cell_sizes(&tab, area));
    }
}

#[test]
fn a_border_moves_by_exactly_the_cells_asked_for() {
    let area = Size { cols: 203, rows: 50 }.into();
    let mut tab = Tab::new(Preset::Columns.tree(&[1, 2, 3].map(PaneId)));
    for step in 1..60 {
        tab.resize(PaneId(2), Direction::Right, 1, area);
        assert_eq!(
            cell_sizes(&tab, area).iter().map(|frame| frame.cols).collect::<Vec<_>>(),
            [67, 67 + step, 67 - step]
        );
    }
}
