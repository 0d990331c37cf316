C     SOLVES A DENSE SYSTEM BY ELIMINATION WITH PARTIAL PIVOTING,
C     AND REPORTS THE SCALED RESIDUAL.
      PROGRAM LUTEST
      IMPLICIT NONE
      INTEGER N
      PARAMETER (N = 40)
      DOUBLE PRECISION A(N,N), A0(N,N), B(N), X(N)
      DOUBLE PRECISION RESID, ANORM, T0, T1
      INTEGER IPVT(N), I, J, NSWAP
      COMMON /STATS/ NSWAP
C
      CALL MATGEN(A, N, B, ANORM)
      DO 20 J = 1, N
         X(J) = B(J)
         DO 10 I = 1, N
            A0(I,J) = A(I,J)
   10    CONTINUE
   20 CONTINUE
      NSWAP = 0
      CALL CPU_TIME(T0)
      CALL FACTOR(A, N, IPVT)
      CALL SOLVE(A, N, IPVT, X)
      CALL CPU_TIME(T1)
C
      RESID = 0.0D0
C$OMP PARALLEL DO PRIVATE(J) REDUCTION(MAX:RESID)
      DO 40 I = 1, N
         DO 30 J = 1, N
            B(I) = B(I) - A0(I,J)*X(J)
   30    CONTINUE
         RESID = MAX(RESID, ABS(B(I)))
   40 CONTINUE
      WRITE (6,900) N, NSWAP
      WRITE (6,910) RESID/(N*ANORM*EPSILON(1.0D0)), RESID, X(1), X(N)
      WRITE (6,920) T1 - T0
  900 FORMAT (' ORDER', I5, ' WITH', I5, ' ROW EXCHANGES')
  910 FORMAT ('     NORM. RESID      RESID           X(1)',
     &        '            X(N)'/1P4E16.8)
  920 FORMAT (' FACTOR AND SOLVE TOOK', F10.5, ' SECONDS')
      END
C
C     A RANDOM MATRIX, AND THE RIGHT SIDE THAT MAKES EVERY UNKNOWN 1.
      SUBROUTINE MATGEN(A, N, B, ANORM)
      IMPLICIT NONE
      INTEGER N, I, J, ISEED
      DOUBLE PRECISION A(N,N), B(N), ANORM
      ISEED = 4711
      ANORM = 0.0D0
      DO 10 I = 1, N
         B(I) = 0.0D0
   10 CONTINUE
      DO 30 J = 1, N
         DO 20 I = 1, N
            ISEED = MOD(1229*ISEED + 351, 65521)
            A(I,J) = (ISEED - 32760)/16384.0D0
            ANORM = MAX(ANORM, ABS(A(I,J)))
            B(I) = B(I) + A(I,J)
   20    CONTINUE
   30 CONTINUE
      END
C
      SUBROUTINE FACTOR(A, N, IPVT)
      IMPLICIT NONE
      INTEGER N, IPVT(N), I, J, K, L, NSWAP
      DOUBLE PRECISION A(N,N), T
      COMMON /STATS/ NSWAP
      DO 60 K = 1, N - 1
         L = K
         DO 10 I = K + 1, N
            IF (ABS(A(I,K)) .GT. ABS(A(L,K))) L = I
   10    CONTINUE
         IPVT(K) = L
         IF (L .NE. K) NSWAP = NSWAP + 1
         DO 20 J = K, N
            T = A(L,J)
            A(L,J) = A(K,J)
            A(K,J) = T
   20    CONTINUE
         DO 30 I = K + 1, N
            A(I,K) = A(I,K)/A(K,K)
   30    CONTINUE
C$OMP TARGET TEAMS DISTRIBUTE PARALLEL DO COLLAPSE(2)
C$OMP&MAP(TOFROM:A)
         DO 50 J = K + 1, N
            DO 40 I = K + 1, N
               A(I,J) = A(I,J) - A(I,K)*A(K,J)
   40       CONTINUE
   50    CONTINUE
   60 CONTINUE
      IPVT(N) = N
      END
C
      SUBROUTINE SOLVE(A, N, IPVT, X)
      IMPLICIT NONE
      INTEGER N, IPVT(N), I, K
      DOUBLE PRECISION A(N,N), X(N), T
      DO 20 K = 1, N - 1
         T = X(IPVT(K))
         X(IPVT(K)) = X(K)
         X(K) = T
         DO 10 I = K + 1, N
            X(I) = X(I) - A(I,K)*T
   10    CONTINUE
   20 CONTINUE
      DO 40 K = N, 1, -1
         X(K) = X(K)/A(K,K)
         DO 30 I = 1, K - 1
            X(I) = X(I) - A(I,K)*X(K)
   30    CONTINUE
   40 CONTINUE
      END
