(define drawables vector)

(define (listed result)
  (vector->list (car result)))

(define (open-file path)
  (car (gimp-file-load RUN-NONINTERACTIVE path)))

(define (write-tiff image path)
  (file-tiff-export #:run-mode RUN-NONINTERACTIVE #:image image #:file path
                    #:include-thumbnail FALSE #:include-color-profile TRUE))

(define (new-group image)
  (car (gimp-group-layer-new image "group")))

(define (denoise-nothing image)
  (plug-in-sparse-denoise #:run-mode RUN-NONINTERACTIVE #:image image))
