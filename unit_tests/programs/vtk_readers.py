"""VTK and meshio read the programs' files, and find the shapes and values that the problems prescribe."""

import json
import os
import unittest
from pathlib import Path
from unittest import mock

import meshio
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader

from program_test import ProgramTest


def applied(algorithm, grid):
    algorithm.SetInputData(grid)
    algorithm.Update()
    return algorithm.GetOutput()


def arrays_of(data):
    return {data.GetArrayName(i): vtk_to_numpy(data.GetArray(i)) for i in range(data.GetNumberOfArrays())}


class Grid:
    """What VTK makes of a file."""

    def __init__(self, path):
        reader = vtkXMLPUnstructuredGridReader() if path.suffix == ".pvtu" else vtkXMLUnstructuredGridReader()
        reader.SetFileName(str(path))
        reader.Update()
        self.vtk = reader.GetOutput()
        self.points = vtk_to_numpy(self.vtk.GetPoints().GetData())
        self.point_data, self.cell_data = arrays_of(self.vtk.GetPointData()), arrays_of(self.vtk.GetCellData())
        self.centres = vtk_to_numpy(applied(vtkCellCenters(), self.vtk).GetPoints().GetData())
        sizes = arrays_of(applied(vtkCellSizeFilter(), self.vtk).GetCellData())
        self.sizes = sizes["Length"] + sizes["Area"] + sizes["Volume"]


class Readers(ProgramTest):
    def outputs(self, name, *arguments):
        """The program's grid from one rank, which meshio must read alike, and with MPI its grid from three."""
        with mock.patch.dict(os.environ, TROWEL_PROGRAM=str(Path(os.environ["TROWEL_PROGRAMS"]) / name)):
            self.report(*arguments, "--output", "one.vtu")
            grids = [Grid(self.folder / "one.vtu")]
            if "TROWEL_MPIEXEC" in os.environ:
                self.report(*arguments, "--output", "three.vtu", ranks=3)
                grids.append(Grid(self.folder / "three.pvtu"))
        self.assert_meshio_reads(self.folder / "one.vtu", grids[0])
        return grids

    def assert_meshio_reads(self, path, grid):
        mesh = meshio.read(path)
        assert_array_equal(mesh.points, grid.points)
        assert_array_equal(np.concatenate([block.data.ravel() for block in mesh.cells]),
                           vtk_to_numpy(grid.vtk.GetCells().GetConnectivityArray()))
        cell_data = {name: np.concatenate(blocks) for name, blocks in mesh.cell_data.items()}
        for read, expected in ((mesh.point_data, grid.point_data), (cell_data, grid.cell_data)):
            self.assertEqual(read.keys(), expected.keys())
            for name, values in read.items():
                assert_array_equal(values.reshape(expected[name].shape), expected[name])

    def written(self, content):
        (self.folder / "input.json").write_text(json.dumps(content))
        return "input.json"

    def test_hydro_has_each_material_in_its_cells(self):
        name = 'béton "armé", <a&b>'
        for dimension in (1, 2, 3):
            inner = {"material": name, "density": 7, "pressure": 2,
                     "box": {"min": [0.5] * dimension, "max": [1] * dimension}}
            cells = [6, 4, 2][:dimension]
            problem = {"domain": {"max": [1] * dimension, "cells": cells}, "boundaries": "wall", "end_time": 0,
                       "materials": [{"name": "air", "gamma": 1.4}, {"name": name, "gamma": 1.2}],
                       "regions": [{"material": "air", "density": 1, "pressure": 1}, inner]}
            for grid in self.outputs("trowel-hydro", self.written(problem)):
                assert_allclose(grid.sizes, [1 / np.prod(cells)] * np.prod(cells))
                inside = (grid.centres[:, :dimension] > 0.5).all(axis=1)
                assert_array_equal(grid.cell_data["fraction_" + name], inside)
                assert_allclose(grid.cell_data["density"], np.where(inside, 7, 1))
                assert_array_equal(grid.cell_data["velocity"], np.zeros((len(inside), 3)))

    def dg_start(self, dimension, width, **more):
        """The initial state in a box about the origin."""
        case = {"id": "start", "dim": dimension, "domain_min": [-width / 2] * dimension,
                "domain_max": [width / 2] * dimension, "boundary": "dirichlet", "degree": 3, "surface_flux": "llf",
                "volume_integral": "weak_form", "cfl": 0.5, "end_time": 0, **more}
        return self.outputs("trowel-dg", self.written({"cases": [case]}))

    def test_dg_has_the_wave_on_its_nodes_and_the_level_on_its_cells(self):
        width = 0.25
        for dimension in (1, 2, 3):
            for grid in self.dg_start(dimension, width, equations="advection", velocity=[1] * dimension,
                                      initial_condition="sine_wave", variables=["wave"], initial_level=2,
                                      refinement_boxes=[{"min": [0] * dimension, "max": [1] * dimension}]):
                assert_allclose(grid.point_data["wave"], 1 + np.sin(np.pi * grid.points.sum(axis=1)) / 2)
                level = np.where((grid.centres[:, :dimension] > 0).all(axis=1), 3, 2)
                assert_array_equal(grid.cell_data["level"], level)
                assert_array_equal(grid.cell_data["alpha"], np.zeros(len(level)))
                element = grid.cell_data["element"]
                assert_allclose(np.bincount(element, grid.sizes)[element], (width / 2**level) ** dimension)
                assert_allclose(grid.sizes.sum(), width**dimension)

    def test_dg_blends_on_the_jump_of_a_blast_wave_alone(self):
        for grid in self.dg_start(2, 3, equations="euler", gamma=1.4, initial_condition="blast_wave", initial_level=4):
            assert_allclose(grid.point_data["pressure"], np.where((grid.points**2).sum(axis=1) > 0.25, 0.001, 1.245))
            alpha, from_jump = grid.cell_data["alpha"], abs(np.linalg.norm(grid.centres, axis=1) - 0.5)
            self.assertEqual(alpha.max(), 0.5)
            # Smoothing reaches the elements across a face.
            self.assertLess(from_jump[alpha > 0].max(), np.hypot(1, 2) * 3 / 2**4)

    def test_fem_has_the_paraboloid_on_the_disc_and_the_ball(self):
        # u = (R^2 - r^2) / (2 d), with R = 1/2. VTK measures a curved cell by its straight parts.
        folder = self.reference_folder("meshes")
        for mesh, order, dimension, size in (("quadratic_quad.msh", 3, 2, np.pi / 4),
                                             ("quadratic_sphere_tet.msh", 2, 3, np.pi / 6)):
            for grid in self.outputs("trowel-fem", folder / mesh, "--order", order):
                exact = (0.25 - (grid.points**2).sum(axis=1)) / (2 * dimension)
                assert_allclose(grid.point_data["u"], exact, atol=0.01 * exact.max())
                self.assertGreater(grid.sizes.min(), 0)
                self.assert_close(grid.sizes.sum(), size, 0.02)


if __name__ == "__main__":
    unittest.main()
