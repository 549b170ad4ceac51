//! Seeded chains of dense views, each step mirrored in ndarray.

use ndarray::{Array3, ArrayViewMut3, Axis, Order, ShapeBuilder, Slice, s};
use warpweft::{Array, ArrayView, ArrayViewMut, ColumnMajor, Device, DeviceKind, Error, Fortran, Layout};
use warpweft::{Result, RowMajor, Step, Strided};
use warpweft_conformance::{GPU, Random};

cases![
    views_read_and_write_the_same_elements,
    reshaping_agrees_in_both_orders,
    any_ndarray_can_be_copied,
    memory_is_shared_on_the_host on DeviceKind::Cpu,
    gpu_memory_is_not_shared on GPU,
];

fn numbered(random: &mut Random, fortran: bool) -> Array3<i32> {
    // One axis in 16 is empty.
    let shape = [(); 3].map(|()| random.below(16).div_ceil(3));
    Array3::from_shape_fn(shape.set_f(fortran), |(i, j, k)| (100 * i + 10 * j + k) as i32)
}

fn views_read_and_write_the_same_elements(device: &Device) -> Result<()> {
    for seed in 0..60 {
        chain::<RowMajor>(device, seed)?;
        chain::<ColumnMajor>(device, seed)?;
    }
    Ok(())
}

fn chain<L: Layout>(device: &Device, seed: u64) -> Result<()> {
    let random = &mut Random(seed);
    let mut model = numbered(random, seed.is_multiple_of(2));
    let mut array = Array::<i32, 3, L>::from_ndarray(device, &model)?;
    let (mut ours, mut theirs) = (array.view_mut().into_layout::<Strided>()?, model.view_mut());
    for _ in 0..random.below(4) {
        (ours, theirs) = narrow(random, ours, theirs)?;
        assert_eq!(ours.to_ndarray()?, theirs, "seed {seed}");
    }
    assert_eq!(ours.try_clone()?.to_ndarray()?, theirs, "seed {seed}");
    if device.kind() != GPU {
        assert_eq!(ours.as_ndarray_mut()?, theirs, "seed {seed}");
    }

    let (axis, lower) = (random.below(3), ours.lower_bounds());
    if let Some(last) = theirs.len_of(Axis(axis)).checked_sub(1) {
        let index = random.below(last + 1);
        let mut plane = ours.view_mut().index_axis::<2>(axis, lower[axis] + index as isize)?;
        let mut expected = theirs.index_axis_mut(Axis(axis), index);
        assert_eq!(plane.to_ndarray()?, expected, "seed {seed}");
        expected.mapv_inplace(|value| -value);
        plane.copy_from(&Array::<i32, 2, ColumnMajor>::from_ndarray(device, &expected)?)?;
    }
    if random.below(2) == 0 {
        (ours, theirs) = narrow(random, ours, theirs)?;
        ours.fill(7777)?;
        theirs.fill(7777);
    }
    assert_eq!(array.to_ndarray()?, model, "seed {seed}");
    Ok(())
}

type Ours<'a> = ArrayViewMut<'a, i32, 3, Strided>;

fn narrow<'a, 'b>(
    random: &mut Random,
    ours: Ours<'a>,
    mut theirs: ArrayViewMut3<'b, i32>,
) -> Result<(Ours<'a>, ArrayViewMut3<'b, i32>)> {
    let (shape, lower) = (ours.shape(), ours.lower_bounds());
    Ok(match random.below(5) {
        0 => (ours.transposed(), theirs.reversed_axes()),
        1 => (ours.with_lower_bounds([(); 3].map(|()| random.below(5) as isize - 2))?, theirs),
        2 => {
            let axis = random.below(3);
            let at = random.below(shape[axis] + 1);
            let (ours, theirs) =
                (ours.split_at(axis, lower[axis] + at as isize)?, theirs.split_at(Axis(axis), at));
            if 2 * at > shape[axis] { (ours.0, theirs.0) } else { (ours.1, theirs.1) }
        }
        _ => {
            let ranges = [0, 1, 2].map(|axis| {
                let [start, cut] = [(); 2].map(|()| random.below(shape[axis].div_ceil(2).max(1)) as isize);
                let (end, step) = (shape[axis] as isize - cut, 1 + random.below(3));
                theirs.slice_axis_inplace(Axis(axis), Slice::new(start, Some(end), step as isize));
                Step(lower[axis] + start..lower[axis] + end, step)
            });
            (ours.slice_strided::<isize>(ranges)?, theirs)
        }
    })
}

fn reshaping_agrees_in_both_orders(device: &Device) -> Result<()> {
    for seed in 0..20_u64 {
        let model = numbered(&mut Random(seed), seed.is_multiple_of(2));
        let (a, b, c) = model.dim();
        let ours = Array::<i32, 3>::from_ndarray(device, &model)?;
        for i in 0..a {
            assert_eq!(ours.view().part::<usize, 2>(i)?.to_ndarray()?, model.index_axis(Axis(0), i));
        }
        let expected = model.to_shape(([c * a, b], Order::C)).unwrap();
        assert_eq!(ours.reshape([c * a, b])?.to_ndarray()?, expected, "seed {seed}");
        let ours = Array::<i32, 3, ColumnMajor>::from_ndarray(device, &model)?;
        let expected = model.to_shape(([b, 1, c, a], Order::F)).unwrap();
        assert_eq!(ours.reshape(Fortran([b, 1, c, a]))?.to_ndarray()?, expected, "seed {seed}");
    }
    Ok(())
}

fn any_ndarray_can_be_copied(device: &Device) -> Result<()> {
    let (matrix, row) = (ndarray::array![[1, 2, 3], [4, 5, 6]], ndarray::array![7, 8]);
    let reversed = matrix.slice(s![..;-1, ..;2]);
    assert_eq!(Array::<i32, 2>::from_ndarray(device, &reversed)?.to_vec()?, [4, 6, 1, 3]);
    let broadcast = row.broadcast([2, 2]).unwrap();
    assert_eq!(Array::<i32, 2, ColumnMajor>::from_ndarray(device, &broadcast)?.to_vec()?, [7, 7, 8, 8]);
    for unviewable in [reversed, broadcast] {
        assert_error!(ArrayView::of_ndarray(&Device::cpu(), &unviewable), Error::Invalid { .. }, "strides");
    }
    Ok(())
}

fn memory_is_shared_on_the_host(device: &Device) -> Result<()> {
    let mut matrix = ndarray::array![[1, 2, 3], [4, 5, 6]];
    ArrayViewMut::of_ndarray(device, &mut matrix.slice_mut(s![.., ..;2]))?
        .copy_from_slice(&[0, -1, -2, -3])?;
    assert_eq!(matrix, ndarray::array![[0, 2, -1], [-2, 5, -3]]);
    let view = ArrayView::of_ndarray(device, &matrix)?.into_layout::<RowMajor>()?;
    assert_eq!((view.as_ptr(), view.as_ndarray()?.as_ptr()), (matrix.as_ptr(), matrix.as_ptr()));

    let mut array = Array::zeros(device, 3)?;
    array.as_ndarray_mut()?[1] = 2.0;
    assert_eq!(array.to_vec()?, [0.0, 2.0, 0.0]);
    let count_on = warpweft_conformance_kernels::transfers::count_on;
    let _graph = device.record(|graph| graph.run(count_on, 3, (&mut array, 1)))?;
    assert_error!(array.as_ndarray(), Error::Invalid { .. }, "graph");
    Ok(())
}

fn gpu_memory_is_not_shared(device: &Device) -> Result<()> {
    assert_error!(Array::filled(device, 2, 1)?.as_ndarray(), Error::Invalid { .. }, "not the host's");
    assert_error!(
        ArrayView::of_ndarray(device, &ndarray::array![1]),
        Error::Invalid { .. },
        "not the host's"
    );
    Ok(())
}
