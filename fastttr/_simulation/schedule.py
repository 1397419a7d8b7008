from fastttr._simulation.tournament import Performance as Performance
