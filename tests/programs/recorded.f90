! Each rank sends 5 messages of 800 bytes to its right neighbour, through the bindings whose buffered calls and waits take
! different ways into the library.
program recorded
  use mpi_f08
  implicit none
  integer :: rank, ranks, turn
  double precision :: sent(100), received(100), total
  type(MPI_Request) :: requests(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  sent = 1
  total = 1
  do turn = 1, 5
    call MPI_Irecv(received, 100, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, turn, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(sent, 100, MPI_DOUBLE_PRECISION, mod(rank + 1, ranks), turn, MPI_COMM_WORLD, requests(2))
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Finalize()
end program recorded
